id: linkedin-read-post
description: A post on LinkedIn. Yields {text, commentsOff, comments, myComments, showsAllComments}.
hidden: true
platform: linkedin

config:
  url: ""

steps:
  - { id: site, call: linkedin-site }
  - set:
      editor: { role: "{{ steps.site.roles.editor }}", name: "{{ steps.site.labels.editor }}" }
      attr: "{{ steps.site.attributes }}"

  - id: page
    readOnly: true
    browser:
      - open: "{{ config.url }}"
      - waitFor: ["{{ vars.editor }}", { text: "{{ steps.site.labels.commentsOff }}" }]
        timeout: "{{ steps.site.pageTimeout }}"
      - { extract: "{{ vars.editor }}", as: editors }
      - { extract: "{{ steps.site.selectors.myPhoto }}", fields: { name: { attr: "{{ vars.attr.myName }}" } }, as: me }
      - { extract: "{{ steps.site.selectors.text }}", as: post }
      - { extract: "{{ steps.site.selectors.commentCount }}", as: count }
      - extract: "{{ steps.site.selectors.comment }}"
        fields:
          oldUrn: { attr: "{{ vars.attr.oldCommentUrn }}" }
          newUrn: { attr: "{{ vars.attr.newCommentUrn }}" }
          buttons: { selector: "{{ steps.site.selectors.commentButtons }}", attr: "{{ vars.attr.label }}", all: true }
          author: "{{ steps.site.selectors.commentAuthor }}"
          text: "{{ steps.site.selectors.commentText }}"
        as: comments

  - set:
      me: "{{ steps.site.myName != '' ? steps.site.myName : steps.page.me[?0].name.orValue('') }}"
      comments: >-
        {{ steps.page.comments.map(row, {
             'urn': row.oldUrn.orValue(row.newUrn.orValue('').capture(steps.site.patterns.commentUrn)),
             'author': row.author.orValue(row.buttons.map(label, label.orValue('').capture(steps.site.labels.commentMenu))
               .filter(name, name != null).first()),
             'text': row.text}) }}
  - if: "{{ vars.me == '' && size(vars.comments) > 0 }}"
    fail: LinkedIn does not show your name, which tells your comments from others. Set myName in config/linkedin-site.json.

result:
  text: "{{ steps.page.post[?0].text.orValue('') }}"
  commentsOff: "{{ size(steps.page.editors) == 0 }}"
  comments: "{{ vars.comments }}"
  # A badge may follow the name.
  myComments: "{{ vars.comments.filter(comment, comment.author.orValue('').contains(vars.me)) }}"
  showsAllComments: >-
    {{ steps.page.count[?0].text.orValue('').capture(r'\d[\d,.]*') == string(size(vars.comments))
       && vars.comments.all(comment, has(comment.author) && has(comment.text)) }}
