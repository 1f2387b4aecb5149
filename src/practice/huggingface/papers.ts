export interface Paper {
  id: string;
  title: string;
  summary: string;
  upvotes: number;
  /** The thumbnail's address answers 200 with an error page. */
  brokenThumbnail?: true;
}

/** Out of order by upvotes, as the API has them. */
const LATEST: Paper[] = [
  {
    id: '0000.00001',
    title: 'Teaching a Toaster to Plan Breakfast',
    summary:
      'We give an imaginary toaster a planner and a calendar, and let it\nrun a kitchen for a month. It burns ' +
      'fewer slices than a toaster without one, although it now refuses to work at weekends and asks for a bigger kitchen.',
    upvotes: 42,
  },
  {
    id: '0000.00002',
    title: 'A Paper That Almost Nobody Voted For',
    summary: 'It is here so that a minimum of upvotes has something to leave out.',
    upvotes: 2,
  },
  {
    id: '0000.00003',
    title: '纸飞机的长上下文推理：一项完全虚构的研究 🛩️',
    summary:
      '我们提出一种完全虚构的方法，让纸飞机在飞行途中阅读很长的文档并回答问题，同时记住自己是从哪一扇窗户飞出去的，' +
      '以及为什么要飞出去，实验在一间想象出来的教室里进行，共有三百架纸飞机参加，其中大多数落在了讲台附近，' +
      '少数飞出了窗外并且再也没有回来，我们据此认为上下文越长，纸飞机就越重，飞得也就越近，这一结论尚待检验',
    upvotes: 87,
  },
  {
    id: '0000.00004',
    title: 'Sock-Pairing with Small Models',
    summary:
      'Pairing socks is hard for every made-up household robot that we tried on our laundry, e.g. Sockbot 3.5 and ' +
      'its larger siblings, which lose one sock in every wash and then deny that the pair ever existed in the basket at all.',
    upvotes: 23,
    brokenThumbnail: true,
  },
  {
    id: '0000.00005',
    title:
      'On the Unreasonable Length of Titles: A Comprehensive, Exhaustive and Entirely Fictional Survey of Papers ' +
      'Whose Names Go On for So Long That Their Readers Forget How They Began, with Notes on Subtitles, Colons, ' +
      'Acronyms That Were Clearly Chosen First, and the Quiet Dignity of Stopping in Time',
    summary: 'Short titles are shorter.',
    upvotes: 15,
  },
  {
    id: '0000.00006',
    title: 'Escaping <b>Tags</b>, "Quotes", {{ braces }} and ${HOME}',
    summary: '',
    upvotes: 5,
  },
  {
    id: '0000.00007',
    title: 'One Vote Short',
    summary: 'This made-up paper misses the default minimum by one.',
    upvotes: 4,
  },
];

const EARLIER: Paper[] = [
  {
    id: '0000.00008',
    title: 'Old News Is All You Need',
    summary: 'A made-up paper from an earlier day, with more votes than any of the latest.',
    upvotes: 120,
  },
];

export const ALL_PAPERS = [...LATEST, ...EARLIER];

const DAY_MS = 86_400_000;
const isWeekend = (day: string) => new Date(day).getUTCDay() % 6 === 0;

/** The last weekday up to the given time, in UTC. */
export function latestDay(time = Date.now()): string {
  const day = new Date(time).toISOString().slice(0, 10);
  return isWeekend(day) ? latestDay(time - DAY_MS) : day;
}

export const weekdayBefore = (day: string) => latestDay(Date.parse(day) - DAY_MS);

export function papersOn(day: string): Paper[] {
  if (isWeekend(day)) return [];
  return day === latestDay() ? LATEST : EARLIER;
}
