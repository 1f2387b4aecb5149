import { readdirSync, readFileSync } from 'node:fs';
import twitterText from 'twitter-text';
import { describe, expect, test } from 'vitest';
import { latestDay, weekdayBefore } from '../../src/practice/huggingface/papers.ts';
import { thumbnail } from '../../src/practice/huggingface/thumbnail.ts';
import { eventually } from '../support/eventually.ts';
import { usePractice } from '../support/practice.ts';
import { stepsOf } from './summary.ts';

const project = usePractice();
const BY_UPVOTES = ['0000.00003', '0000.00001', '0000.00004', '0000.00005', '0000.00006'];
const folder = (day: string) => `workflows/.tmp/practice/hf-${day}`;

/** Yields the permalink. */
async function postByHand(text: string, parent?: string): Promise<string> {
  const reply = parent && { in_reply_to_tweet_id: parent.split('/').at(-1) };
  const body = JSON.stringify({ variables: { tweet_text: text, reply } });
  await fetch(`${project.sites.x}/i/api/graphql/byHand/CreateTweet`, { method: 'POST', body });
  return `${project.sites.x}/example_user/status/${(await project.seen()).posts.at(-1)!.id}`;
}

describe('hf-daily-papers', () => {
  test('saves the latest day by upvotes, keeps no error page as an image, and cuts abstracts at real sentence ends', async () => {
    const { status, output } = await project.practise('hf-daily-papers');
    expect(status).toBe('success');
    expect(output.papers.map((paper) => paper.arxivId)).toEqual(BY_UPVOTES.slice(0, 3));
    expect(stepsOf(output)).toBe('3/3: fetch_list success, fetch_abstracts success, download_thumbnails success');

    const day = output.hfDate;
    expect(readdirSync(project.path(folder(day))).sort()).toEqual(['0000.00001.png', '0000.00003.png', 'papers.json']);
    expect(readFileSync(project.path(`${folder(day)}/0000.00001.png`))).toEqual(thumbnail('0000.00001'));
    const saved = JSON.parse(project.read(`${folder(day)}/papers.json`));
    expect(saved).toMatchObject({
      date: day,
      source: `${project.sites.huggingface}/papers/date/${day}`,
      totalPapers: 3,
    });
    expect(saved.papers[1]).toEqual({
      rank: 2,
      title: 'Teaching a Toaster to Plan Breakfast',
      arxivId: '0000.00001',
      link: 'https://huggingface.co/papers/0000.00001',
      upvotes: 42,
      thumbnail: '0000.00001.png',
      thumbnailUrl: `${project.sites.huggingface}/social-thumbnails/papers/0000.00001.png`,
      abstract: expect.stringMatching(/^We give .* let it run a kitchen .*\.\.\.$/),
    });
    expect(saved.papers[2]).toMatchObject({
      thumbnail: null,
      abstract: expect.stringMatching(/e\.g\. Sockbot 3\.5 .*\.\.\.$/),
    });

    await project.practise('hf-daily-papers', { abstractMaxChars: 150 });
    const again = JSON.parse(project.read(`${folder(day)}/papers.json`));
    expect(again.papers).toHaveLength(3);
    expect(again.papers[1].abstract).toMatch(/for a month\.$/);
    expect(again.papers[2].abstract).toMatch(/e\.g\. Sockbot 3\.5 .*\.\.\.$/);
  });

  test('a weekend has no papers, but an unpublished day, throttling and a changed API are failures', async () => {
    expect(await project.practise('hf-daily-papers', { hfDate: '2026-01-03' })).toMatchObject({
      status: 'success',
      output: { papers: [] },
    });
    expect(await project.practise('hf-daily-papers', { hfDate: '2999-01-01' })).toMatchObject({
      status: 'failed',
      error: expect.stringContaining(latestDay()),
    });
    await project.switch({ throttled: true });
    expect(await project.practise('hf-daily-papers')).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('429'),
    });
    await project.switch({ throttled: false, markup: 'changed' });
    expect(await project.practise('hf-daily-papers')).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('"paper"'),
    });
  });
});

describe('hf-papers-to-x', () => {
  test('posts each paper within the weighted limit, links it under its own post, and repeats nothing', async () => {
    const first = await project.practise('hf-papers-to-x', { maxPapers: 2 });
    expect(first).toMatchObject({ status: 'success', output: { posted: 2, skipped: 0, failed: 0, deferred: 3 } });
    // The cap applies to the papers that are new.
    const second = await project.practise('hf-papers-to-x', { maxPapers: 3 });
    expect(second).toMatchObject({ status: 'success', output: { posted: 3, skipped: 2, failed: 0 } });

    const { posts } = await project.seen();
    const papers = posts.filter((post) => !post.replyTo);
    expect(posts.filter((post) => post.replyTo)).toMatchObject(
      BY_UPVOTES.map((id, at) => ({ text: `Paper: https://huggingface.co/papers/${id}`, replyTo: papers[at]!.id })),
    );
    expect(second.output.papers[2].postUrl).toBe(`${project.sites.x}/example_user/status/${papers[2]!.id}`);
    expect(papers.map((post) => post.image !== undefined)).toEqual([true, true, false, true, true]);
    const [chinese, toaster, , longTitle, markup] = papers.map((post) => post.text);
    expect(twitterText.parseTweet(chinese!).weightedLength).toBeGreaterThanOrEqual(279);
    expect(toaster).toBe(
      'Teaching a Toaster to Plan Breakfast\n\nWe give an imaginary toaster a planner and a calendar, and let it run ' +
        'a kitchen for a month.\n\n42 upvotes on HuggingFace Daily Papers',
    );
    expect(longTitle).toMatch(/^On the Unreasonable Length[^\n]*\.\.\.\n\n15 upvotes/);
    expect(markup).toBe(
      'Escaping <b>Tags</b>, "Quotes", {{ braces }} and ${HOME}\n\n5 upvotes on HuggingFace Daily Papers',
    );
    expect(JSON.parse(project.read(`${folder(second.output.hfDate)}/papers.json`)).papers).toMatchObject(
      BY_UPVOTES.map((arxivId, at) => ({ arxivId, posted: at >= 2, skippedDedup: at < 2 })),
    );

    expect((await project.practise('hf-papers-to-x')).output).toMatchObject({ posted: 0, skipped: 5 });
    const byHand = { title: 'The toaster again', url: 'https://huggingface.co/papers/0000.00001' };
    expect((await project.practise('post-hf-paper', byHand)).output.status).toBe('duplicate');
    expect((await project.seen()).sendCount).toBe(10);
  });

  test('a refusal inside HTTP 200 is no post, its draft blocks nothing, and a missed link is sent by the next run', async () => {
    await project.switch({ sends: ['refuse', 'accept', 'forbid'] });
    const first = await project.practise('hf-papers-to-x', { minUpvotes: 40 });
    expect(first).toMatchObject({ status: 'partial', output: { posted: 1, failed: 1 } });
    expect(first.error).toContain('daily limit');
    expect(first.output.papers).toMatchObject([{ posted: false }, { posted: true, replied: false }]);

    const second = await project.practise('hf-papers-to-x', { minUpvotes: 40 });
    expect(second).toMatchObject({ status: 'success', output: { posted: 1, failed: 0 } });
    const { posts, sendCount } = await project.seen();
    expect(posts.map((post) => post.replyTo)).toEqual([undefined, undefined, posts[1]!.id, posts[0]!.id]);
    expect(sendCount).toBe(6);
  });

  test("the next day's run takes up a missed link, an unknown post and a paper that the rate cap deferred", async () => {
    project.override('x-site', { rates: { posts: { max: 2 } } });
    await project.switch({ sends: ['accept', 'forbid', 'store-and-hang'] });
    const run = project.practise('hf-papers-to-x', { maxPapers: 3 });
    await eventually(async () => (await project.seen()).posts.length === 2);
    await project.pawl(['stop', 'hf-papers-to-x', '--now']);
    expect(await run).toMatchObject({ status: 'partial' });
    await project.pawl(['reset', 'hf-papers-to-x']);
    // This day's list has only 0000.00008.
    const hfDate = weekdayBefore(latestDay());
    const capped = await project.practise('hf-papers-to-x', { hfDate, maxPapers: 2 });
    expect(capped.output).toMatchObject({ failed: 0, unknown: 0, deferred: 4 });

    project.override('x-site');
    expect(await project.practise('hf-papers-to-x', { hfDate, maxPapers: 2 })).toMatchObject({ status: 'success' });
    const { posts } = await project.seen();
    const linkOf = ({ id }) => posts.filter((post) => post.replyTo === id).map(({ text }) => text.split('/').at(-1));
    expect(posts.filter((post) => !post.replyTo).map(linkOf)).toEqual(
      [...BY_UPVOTES.slice(0, 3), '0000.00008'].map((id) => [id]),
    );
    expect(JSON.parse(project.read(`${folder(hfDate)}/papers.json`)).papers).toMatchObject([{ arxivId: '0000.00008' }]);
    const left = JSON.parse(project.read('workflows/.tmp/practice/unfinished/papers.json'));
    expect(left.map(({ paper }) => paper.arxivId)).toEqual(BY_UPVOTES.slice(3));
  });

  test.each([
    ['the first paper', 1, ['accept', 'lose'], 3],
    ['the second paper', 2, ['accept', 'accept', 'accept', 'lose'], 5],
    ['the second paper, which X did store,', 2, ['accept', 'accept', 'accept', 'store-and-fail'], 4],
  ] as const)(
    'an unclear link of %s ends up under that paper, once',
    { tags: 'soak' },
    async (_, maxPapers, sends, sent) => {
      await project.switch({ sends: [...sends] });
      const record = await project.practise('hf-papers-to-x', { maxPapers });
      expect(record).toMatchObject({ status: 'success', output: { papers: Array(maxPapers).fill({ replied: true }) } });
      const { posts, sendCount } = await project.seen();
      expect(posts).toMatchObject(
        BY_UPVOTES.slice(0, maxPapers).flatMap((id, at) => [
          { text: expect.stringContaining('Daily Papers') },
          { text: `Paper: https://huggingface.co/papers/${id}`, replyTo: posts[2 * at]!.id },
        ]),
      );
      expect(sendCount).toBe(sent);
    },
  );

  test('a live post is reported as such when its link ends unknown or deferred', { tags: 'soak' }, async () => {
    project.override('x-site', { rates: { ownReplies: { max: 1 } } });
    await project.switch({ sends: ['accept', 'lose', 'lose'] });
    const { output } = await project.practise('hf-papers-to-x', { minUpvotes: 40 });
    const live = (await project.seen()).posts
      .filter((post) => !post.replyTo)
      .map(({ id }) => ({ posted: true, replied: false, postUrl: `${project.sites.x}/example_user/status/${id}` }));
    expect(output).toMatchObject({ posted: 2, unknown: 1, deferred: 1, papers: live });
    expect(stepsOf(output)).toBe(
      '3/4: fetch_list success, fetch_abstracts success, download_thumbnails success, post_to_x failed',
    );
    expect(output.steps[3].detail).toBe('2 done, 1 failed');
    expect(JSON.parse(project.read(`${folder(output.hfDate)}/papers.json`)).papers).toMatchObject(live);

    const byHand = await project.practise('post-hf-paper', { title: 'Again', url: 'https://arxiv.org/abs/0000.00001' });
    expect(byHand.output).toMatchObject({ status: 'deferred', postUrl: live[1]!.postUrl, replied: false });
  });

  test('a dry run sends nothing and marks nothing', async () => {
    const rehearsed = await project.practise('hf-papers-to-x', { maxPapers: 1 }, '--dry-run');
    expect(rehearsed).toMatchObject({ status: 'success', output: { posted: 0, papers: [{ postUrl: null }] } });
    expect((await project.seen()).sendCount).toBe(0);
    expect((await project.practise('hf-papers-to-x', { maxPapers: 1 })).output).toMatchObject({
      posted: 1,
      skipped: 0,
    });
  });

  test('the daily cap leaves the rest for a later run', { tags: 'soak' }, async () => {
    project.override('x-site', { rates: { posts: { max: 1 } } });
    const { status, output } = await project.practise('hf-papers-to-x');
    expect({ status, ...output }).toMatchObject({ status: 'success', posted: 1, deferred: 4 });
    expect((await project.seen()).posts).toHaveLength(2);
  });
});

describe('post-hf-paper', () => {
  // An older post of the account's starts with the same words.
  const paper = { title: 'Teaching a Toaster to Plan Lunch 🥪', url: 'https://papers.example/lunch' };

  async function expectOneThread(record, sendCount = 2) {
    const seen = await project.seen();
    expect(seen.posts, record.error).toMatchObject([
      { text: paper.title },
      { text: `Paper: ${paper.url}`, replyTo: seen.posts[0]!.id },
    ]);
    expect(seen.sendCount).toBe(sendCount);
    const postUrl = `${project.sites.x}/example_user/status/${seen.posts[0]!.id}`;
    expect(record).toMatchObject({
      status: 'success',
      output: { status: 'success', ...paper, postUrl, replied: true },
    });
  }

  test('waits out a slow send, attaches the image, and posts nothing the second time', async () => {
    project.write('cover.png', thumbnail('cover'));
    await project.switch({ sendDelayMs: 1000 });
    await expectOneThread(await project.practise('post-hf-paper', { ...paper, image: 'cover.png' }));
    expect((await project.practise('post-hf-paper', paper)).output.status).toBe('duplicate');
    const { images, sendCount } = await project.seen();
    expect(Object.values(images)).toMatchObject([{ data: thumbnail('cover').toString('base64') }]);
    expect(sendCount).toBe(2);
  });

  test('takes the existing post as its receipt when X says that it is a duplicate', async () => {
    await postByHand(paper.title);
    await expectOneThread(await project.practise('post-hf-paper', paper), 3);
  });

  test('does not take an older post that contains the title for its lost one', async () => {
    await project.switch({ sends: ['lose'] });
    const { status } = await project.practise('post-hf-paper', { ...paper, title: 'Teaching a Toaster to Plan' });
    const { posts } = await project.seen();
    expect(posts).toMatchObject([{ text: 'Teaching a Toaster to Plan' }, { replyTo: posts[0]?.id }]);
    expect(status).toBe('success');
  });

  test('needs a title and an address', async () => {
    expect(await project.practise('post-hf-paper')).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('--set title'),
    });
  });

  test('finds a post that X stored without a proper answer', async () => {
    project.override('x-site', { sendTimeout: '5s' });
    await project.switch({ sends: ['store-and-hang', 'store-and-fail'] });
    await expectOneThread(await project.practise('post-hf-paper', paper));
  });

  test('finds the post after the worker is killed between the send and its record', async () => {
    await project.switch({ sends: ['store-and-hang'] });
    const run = project.practise('post-hf-paper', paper);
    await eventually(async () => (await project.seen()).posts.length === 1);
    await project.kill('worker');
    await expectOneThread(await run);
  });

  test('a login redirect is no post: the run waits for a login, looks, and only then sends again', async () => {
    await project.switch({ sends: ['log-out', 'accept', 'lose'] });
    const run = project.begin('post-hf-paper', paper);
    const [item] = await project.inbox(run, 1);
    expect(item).toMatchObject({ kind: 'login', command: 'pawl login x --practice' });
    expect((await project.seen()).posts).toEqual([]);
    expect((await project.pawl(['login', 'x', '--practice'])).code).toBe(0);
    await expectOneThread((await run.done).json, 4);
  });

  test('a send that cannot be checked stays unknown until a later run can look', { tags: 'soak' }, async () => {
    // X throttles only once the post is sent. A check that failed ahead of its step would settle nothing, ever.
    await project.switch({ sends: ['store-and-hang'] });
    const run = project.practise('post-hf-paper', paper);
    await eventually(async () => (await project.seen()).posts.length === 1);
    await project.switch({ throttled: true });
    await project.kill('worker');
    expect(await run).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
    await project.switch({ throttled: false });
    await expectOneThread(await project.practise('post-hf-paper', paper));
  });

  test('a post that is settled by hand with its permalink gets its link', { tags: 'soak' }, async () => {
    await project.switch({ sends: ['store-and-fail'], throttled: true });
    const { error } = await project.practise('post-hf-paper', paper);
    await project.switch({ throttled: false });
    const url = `${project.sites.x}/example_user/status/${(await project.seen()).posts[0]!.id}`;
    await project.resolveAsAdvised(error, '--receipt', JSON.stringify({ url }));
    await expectOneThread(await project.practise('post-hf-paper', paper));
  });

  test('posts nothing from another account than the one named, and goes on once that one is logged in', async () => {
    project.override('x-site', { selectors: { profileLink: '[data-testid=AppTabBar_Profile_Link], a.former' } });
    await project.switch({ renamed: { example_user: 'example_other' } });
    const run = project.begin('post-hf-paper', paper);
    expect(await project.inbox(run, 1)).toMatchObject([
      { kind: 'login', platform: 'x', text: expect.stringContaining('/example_user') },
    ]);
    expect((await project.seen()).sendCount).toBe(0);
    await project.switch({ renamed: {} });
    await project.pawl(['login', 'x', '--practice']);
    expect((await run.done).json.output.status).toBe('success');
    expect((await project.seen()).sendCount).toBe(2);
  });
});

test('x-find-my-post finds only the whole text, and calls nothing absent that may be there', async () => {
  const chinese = await postByHand('烤面包机：学会规划早餐 ❤️');
  await postByHand('New on the blog: https://blog.example/2026/01/first');
  await postByHand('Something else', chinese);
  const [absent, unknown] = [true, false].map((absent) => ({ url: null, absent }));
  const cases = [
    [{ text: '烤面包机：学会规划早餐 ❤️' }, { url: chinese, absent: false }],
    [{ text: '烤面包机：学会规划午餐' }, absent],
    [{ text: '烤面包机？学会规划早餐' }, unknown],
    [{ text: 'New on the blog: https://blog.example/2026/01/second' }, unknown],
    [{ text: 'Paper: https://papers.example/one', replyTo: chinese }, unknown],
    [{ text: 'Something else', replyTo: `${project.sites.x}/example_user/status/1` }, unknown],
  ];
  project.define({
    id: 'look',
    practice: {},
    steps: cases.map(([config], at) => ({ id: `case${at}`, call: 'x-find-my-post', with: config })),
    result: cases.map((_, at) => `{{ steps.case${at} }}`),
  });
  expect((await project.practise('look')).output).toEqual(cases.map(([, expected]) => expected));
});

test('x-post finds its own new post, though X cuts its link short', async () => {
  const text = 'New on the blog: https://blog.example/2026/01/first';
  project.define({ id: 'blog', practice: {}, steps: [{ id: 'post', call: 'x-post', with: { text } }] });
  await project.switch({ sends: ['store-and-fail'] });
  const { output } = await project.practise('blog');
  const { posts, sendCount } = await project.seen();
  expect([output?.url, sendCount]).toEqual([`${project.sites.x}/example_user/status/${posts[0]!.id}`, 1]);
});
