id: linkedin-comment
description: Comment on a LinkedIn post, once. Yields the receipt {url}, the comment's permalink.
hidden: true
platform: linkedin

config:
  url: "" # the post's
  text: ""

steps:
  - if: "{{ config.text.trim() == '' || size(config.text) > 1250 }}"
    fail: LinkedIn takes 1 to 1250 characters, and this comment has {{ size(config.text.trim()) }}.

  - { id: site, call: linkedin-site }

  - id: send
    browser:
      - open: "{{ config.url }}"
      - fill: { role: textbox, name: "{{ steps.site.labels.editor }}" }
        text: "{{ config.text }}"
        timeout: "{{ steps.site.pageTimeout }}"
      # The post's action bar has a button of the same name. The one that submits follows the photo button.
      - click: >-
          xpath=//button[@aria-label={{ toJson(steps.site.labels.photo) }}]
          /following::button[normalize-space()={{ toJson(steps.site.labels.submit) }}][1]
        commit: true
      - {
          response: "{{ steps.site.createComment }}",
          method: POST,
          timeout: "{{ steps.site.sendTimeout }}",
          as: answer,
        }
    rate:
      name: linkedin-comments
      max: "{{ steps.site.rate.max }}"
      per: "{{ steps.site.rate.per }}"
      gap: "{{ steps.site.rate.gap }}"
    once:
      confirmed: "{{ self.answer.status == 201 }}"
      refused: "{{ self.?answer.status in steps.site.refusalStatuses }}"
      receipt:
        url: "{{ config.url }}?commentUrn={{ urlEncode(self.answer.text.capture(r'urn:li:comment:\\([^)]+\\)')) }}"
      settle: "{{ steps.site.settle }}"
      check:
        steps:
          - id: post
            call: linkedin-read-post
            with: { url: "{{ config.url }}" }
          # An ellipsis is dropped, or an older comment that trails off would pass for the start of this one.
          - id: same
            set:
              comments: >-
                {{ steps.post.myComments.filter(comment,
                     comment.text.orValue('').replace('…', ' ').replace('..', ' ').matchesText(config.text)) }}
        found: "{{ size(steps.same.comments) > 0 }}"
        # LinkedIn takes the same comment twice and folds long threads, so a comment that is not seen may be there.
        # So may one that seems to be another's, since only its author's name tells whose it is.
        absent: >-
          {{ steps.post.showsAllComments && size(steps.post.myComments) == 0
             && !steps.post.comments.exists(comment, comment.text.matchesText(config.text)) }}
        receipt:
          url: "{{ config.url }}?commentUrn={{ urlEncode(steps.same.comments[0].urn) }}"

result:
  url: "{{ run.dryRun ? null : steps.send.?url }}"
