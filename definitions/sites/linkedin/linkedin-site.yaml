id: linkedin-site
description: What the other definitions know of LinkedIn. Override any of it in config/linkedin-site.json.
hidden: true

# LinkedIn serves an old and a new layout. Where they differ, a value covers both, the old one first.
config:
  url: https://www.linkedin.com
  pageTimeout: 30s # for a page to show its content
  sendTimeout: 30s # for LinkedIn to answer a comment
  settle: 1m # how long to look for a comment whose fate is unclear
  rate: { max: 10, per: 24h, gap: 45s }
  myName: "" # the account's name, if selectors.myPhoto does not give it
  maxLength: 1250 # of a comment
  search: /search/results/content/?origin=SWITCH_SEARCH_VERTICAL&sortBy=%22date_posted%22&keywords=
  commentLink: ?commentUrn= # follows a post's link
  createComment: "**/{voyager/api/voyagerSocialDashNormComments,flagship-web/rsc-action/**=com.linkedin.sdui.comments.createComment}**"
  createdStatuses: [201]
  answeredStatuses: [200] # these confirm a comment only if the answer holds it
  refusalStatuses: [400, 401, 403, 422, 429, 999]
  patterns:
    shortLink: ^https://lnkd\.in/ # leads to the post's own link
    postId: .*\D(\d{15,}) # in that link
    commentUrn: urn:li:comment:\([^)]+\)
  # LinkedIn names its controls in the account's language. These are the English names.
  labels:
    menu: Open control menu for post by
    copyLink: Copy link to post
    editor: Text editor for creating comment
    photo: Share photo
    submit: Comment
    commentsOff: Comments on this post have been turned off
    noResults: No results found
    commentMenu: View more options for (.+)['’]s comment # a regex, whose group is the author
  roles: { editor: textbox, copyLink: menuitem }
  attributes: { myName: alt, oldCommentUrn: data-id, newCommentUrn: componentkey, label: aria-label }
  selectors:
    myPhoto: img.global-nav__me-photo, [data-testid=primary-nav] img[alt]:not([alt=""])
    menu: button[aria-label*={menu}] # {menu}, {photo} and {submit} stand for those labels
    text: >-
      .feed-shared-update-v2 .update-components-text,
      [data-testid=expandable-text-box]:not([componentkey^=replaceableComment_] *)
    # The post's action bar has a button of the same name. In the old layout, the right one follows the photo button.
    submit: button[componentkey*=commentButtonSection], [id*=commentButtonSection] button
    oldSubmit: xpath=//button[@aria-label={photo}]/following::button[normalize-space()={submit}][1]
    commentCount: >- # in English, on the new layout
      .social-details-social-counts__comments,
      :text-matches("^[0-9,.]+ comments?$"):not([data-testid=expandable-text-box], [data-testid=expandable-text-box] *)
    comment: article.comments-comment-entity, [componentkey^=replaceableComment_]
    # These are within a comment. The new layout names the author only in the label of one of its buttons.
    commentAuthor: .comments-comment-meta__description-title
    commentButtons: button[aria-label]
    commentText: .comments-comment-item__main-content, [data-testid=expandable-text-box]

practice:
  url: ${PRACTICE_LINKEDIN}
  settle: 1s
  patterns: { shortLink: '^http://127\.0\.0\.1:\d+/p/' }

steps:
  - return: "{{ config }}"
