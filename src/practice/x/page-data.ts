// What the server tells the page script.

export interface PageSettings {
  /** Where the page's posts are fetched from. */
  timeline: string;
  composer?: { replyTo?: string };
  changedMarkup: boolean;
  language: 'en' | 'de';
  handle: string;
}

export interface ShownPost {
  id: string;
  handle: string;
  text: string;
  at: string;
  imageUrl?: string;
  replies: number;
}

export interface CreateTweetReply {
  data?: { create_tweet?: { tweet_results: { result: { rest_id: string } } } };
  errors?: { code: number; message: string }[];
}
