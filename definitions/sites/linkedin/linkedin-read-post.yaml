id: linkedin-read-post
description: A post on LinkedIn. Yields {text, commentsOff, comments, myComments, showsAllComments}.
hidden: true
platform: linkedin

config:
  url: ""

steps:
  - { id: site, call: linkedin-site }

  - id: page
    readOnly: true
    browser:
      - open: "{{ config.url }}"
      - waitFor:
          [{ role: textbox, name: "{{ steps.site.labels.editor }}" }, { text: "{{ steps.site.labels.commentsOff }}" }]
        timeout: "{{ steps.site.pageTimeout }}"
      - { extract: { role: textbox, name: "{{ steps.site.labels.editor }}" }, fields: { text: "" }, as: editors }
      - { extract: "{{ steps.site.selectors.myPhoto }}", fields: { name: { attr: alt } }, as: me }
      - { extract: "{{ steps.site.selectors.text }}", fields: { text: "" }, as: post }
      - { extract: "{{ steps.site.selectors.commentCount }}", fields: { text: "" }, as: count }
      - extract: "{{ steps.site.selectors.comment }}"
        fields:
          urn: { attr: data-id }
          author: "{{ steps.site.selectors.commentAuthor }}"
          text: "{{ steps.site.selectors.commentText }}"
        as: comments

result:
  text: "{{ steps.page.post[?0].text.orValue('') }}"
  commentsOff: "{{ size(steps.page.editors) == 0 }}"
  comments: "{{ steps.page.comments }}"
  # A badge may follow the name.
  myComments: "{{ steps.page.comments.filter(comment, comment.author.orValue('').contains(steps.page.me[0].name)) }}"
  showsAllComments: >-
    {{ steps.page.count[?0].text.orValue('').capture(r'\d[\d,.]*') == string(size(steps.page.comments))
       && steps.page.comments.all(comment, has(comment.author) && has(comment.text)) }}
