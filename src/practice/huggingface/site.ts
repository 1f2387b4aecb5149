import { z } from 'zod';
import {
  content,
  html,
  json,
  layout,
  notFound,
  page,
  type Request,
  type Routes,
  redirect,
  type SiteResponse,
} from '../web.ts';
import type { World } from '../world.ts';
import { ALL_PAPERS, latestDay, type Paper, papersOn, weekdayBefore } from './papers.ts';
import { thumbnail } from './thumbnail.ts';

const querySchema = z.object({
  date: z.iso.date().optional(),
  sort: z.enum(['publishedAt', 'trending']).default('publishedAt'),
  p: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(100).default(50),
});

const thumbnailPath = (paper: Paper) => `/social-thumbnails/papers/${paper.id}.png`;
const findPaper = (id?: string) => ALL_PAPERS.find((paper) => paper.id === id);

export function huggingFaceSite(world: World): Routes {
  return {
    'GET /(?:papers)?': () => redirect(`/papers/date/${latestDay()}`),
    'GET /papers/date/([\\d-]+)': ({ params: [day = ''] }) => dayPage(day),
    'GET /papers/([\\d.]+)': ({ params: [id] }) => paperPage(findPaper(id)),
    'GET /api/daily_papers': (request) => {
      if (world.switches.throttled) return throttled;
      return dailyPapers(request, world.switches.markup === 'changed');
    },
    'GET /social-thumbnails/papers/([\\d.]+)\\.png': ({ params: [id] }) => {
      const paper = findPaper(id);
      if (!paper) return notFound();
      if (paper.brokenThumbnail) return page(layout('Error', html`<main><h1>Something went wrong</h1></main>`));
      return content('image/png', thumbnail(paper.id));
    },
  };
}

const throttled: SiteResponse = {
  status: 429,
  headers: { 'content-type': 'application/json', 'retry-after': '0' },
  body: JSON.stringify({ error: 'Rate limit reached' }),
};

function dailyPapers({ url }: Request, changedShape: boolean): SiteResponse {
  const { date, sort, p, limit } = querySchema.parse(Object.fromEntries(url.searchParams));
  const latest = latestDay();
  if (date && date > new Date().toISOString().slice(0, 10)) {
    return json({ error: `"date" must be less than or equal to "${latest}T00:00:00.000Z"` }, 400);
  }
  const days = date && sort !== 'trending' ? [date] : [weekdayBefore(latest), latest];
  const entries = days
    .flatMap((day) => papersOn(day).map((paper) => entry(paper, day, url.origin)))
    .slice(p * limit, (p + 1) * limit);
  return json(changedShape ? entries.map(({ paper }) => ({ article: paper })) : entries);
}

function entry(paper: Paper, day: string, origin: string) {
  const { id, title, summary, upvotes } = paper;
  const publishedAt = `${weekdayBefore(day)}T12:00:00.000Z`;
  const authors = [{ name: 'Example Author' }];
  return {
    paper: { id, title, summary, upvotes, authors, publishedAt, submittedOnDailyAt: `${day}T00:00:00.000Z` },
    title,
    summary,
    publishedAt,
    thumbnail: origin + thumbnailPath(paper),
    numComments: 0,
  };
}

function dayPage(day: string): SiteResponse {
  const cards = papersOn(day)
    .toSorted((a, b) => b.upvotes - a.upvotes)
    .map(
      (paper) => html`<article class="card">
        <img src="${thumbnailPath(paper)}" alt="">
        <div><div><h3><a href="/papers/${paper.id}">${paper.title}</a></h3></div></div>
        ▲ <label>${paper.upvotes}</label>
      </article>`,
    );
  return page(layout('Daily Papers | Practice HuggingFace', html`<main><h1>Daily Papers, ${day}</h1>${cards}</main>`));
}

function paperPage(paper?: Paper): SiteResponse {
  if (!paper) return notFound();
  return page(layout(paper.title, html`<main><h1>${paper.title}</h1><h2>Abstract</h2><p>${paper.summary}</p></main>`));
}
