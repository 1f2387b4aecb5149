id: x-site
description: What the other definitions know of X. Override any of it in config/x-site.json.
hidden: true

config:
  url: https://x.com
  pageTimeout: 30s # for a page to show its content
  sendTimeout: 30s # for X to answer a post
  settle: 1m # how long to look for a post whose fate is unclear
  rates:
    posts: { max: 10, per: 24h, gap: 10s }
    replies: { max: 20, per: 24h, gap: 30s }
    ownReplies: { max: 20, per: 24h, gap: 0s }
  createPost: "**/i/api/graphql/*/CreateTweet"
  # Errors that mean that nothing was posted: limits, length, "looks automated", a deleted parent.
  refusalCodes: [88, 185, 186, 226, 344, 385]
  duplicateCode: 187 # that post exists, and is looked for
  # CSS, by test id where there is one, so that the account's language does not matter.
  selectors:
    profileLink: "[data-testid=AppTabBar_Profile_Link]"
    editor: "[data-testid=tweetTextarea_0]"
    fileInput: "[data-testid=fileInput]"
    uploaded: "[data-testid=attachments]:not(:has([role=progressbar]))"
    send: "[data-testid=tweetButtonInline]"
    post: article[data-testid=tweet]
    permalink: a:has(time) # within a post; its other links lead to photos and statistics
    text: "[data-testid=tweetText]" # within a post
    time: time # within a post
    noPosts: "[data-testid=emptyState]"
    loadError: ':text("Something went wrong. Try reloading."):not(article *)' # in English; a post may quote it

practice:
  url: ${PRACTICE_X}
  settle: 1s

steps:
  - return: "{{ config }}"
