id: linkedin-site
description: What the other definitions know of LinkedIn. Override any of it in config/linkedin-site.json.
hidden: true

config:
  url: https://www.linkedin.com
  pageTimeout: 30s # for a page to show its content
  sendTimeout: 30s # for LinkedIn to answer a comment
  settle: 1m # how long to look for a comment whose fate is unclear
  rate: { max: 10, per: 24h, gap: 45s }
  createComment: "**/voyager/api/voyagerSocialDashNormComments*"
  refusalStatuses: [400, 401, 403, 422, 429, 999]
  # LinkedIn names its controls in the account's language. These are the English names.
  labels:
    menu: Open control menu for post by
    copyLink: Copy link to post
    editor: Text editor for creating comment
    photo: Share photo
    submit: Comment
    commentsOff: Comments on this post have been turned off
    noResults: No results found
  selectors:
    myPhoto: img.global-nav__me-photo # its alt text is the account's name
    text: .feed-shared-update-v2 .update-components-text
    commentCount: .social-details-social-counts__comments
    comment: article.comments-comment-entity
    commentAuthor: .comments-comment-meta__description-title # within a comment
    commentText: .comments-comment-item__main-content # within a comment

practice:
  url: ${PRACTICE_LINKEDIN}
  settle: 1s

steps:
  - return: "{{ config }}"
