export interface NoticeGuide {
  /** The channel's key in `config/notify.json`. */
  channel: string;
  title: string;
  /** What to do, and the text to write for that. */
  steps: { say: string; write?: string }[];
}

/** How to set up each channel, for the command line and the console. Each call suggests another secret topic. */
export function noticeGuides(): NoticeGuide[] {
  const topic = `pawl-${crypto.randomUUID().replaceAll('-', '')}`;
  const say = 'Write config/notify.json:';
  return [
    {
      channel: 'ntfy',
      title: 'ntfy, which needs no account',
      steps: [
        { say: 'Add this line to .env:', write: `NTFY_TOPIC=${topic}` },
        { say, write: '{"ntfy": {"url": "https://ntfy.sh/${NTFY_TOPIC}"}}' },
        { say: 'Install the ntfy app, and subscribe to that topic. Keep its name to yourself.' },
      ],
    },
    {
      channel: 'telegram',
      title: 'Telegram, where a reply can also edit a draft',
      steps: [
        { say: 'Send /newbot to @BotFather, and add the token that you get to .env as TELEGRAM_TOKEN.' },
        { say, write: '{"telegram": {"token": "${TELEGRAM_TOKEN}"}}' },
        { say: 'Send your new bot any message. The next test tells you the number of your chat.' },
      ],
    },
    {
      channel: 'email',
      title: 'Mail, which has no buttons',
      steps: [
        { say: 'Add a line like this to .env:', write: 'SMTP_URL=smtps://user:password@smtp.example.com:465' },
        { say, write: '{"email": {"to": "me@example.com"}}' },
      ],
    },
  ];
}
