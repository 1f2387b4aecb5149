id: linkedin-comment
description: Comment on a LinkedIn post, once. Yields the receipt {url}, the comment's permalink.
hidden: true
platform: linkedin

config:
  url: "" # the post's
  text: ""

steps:
  - { id: site, call: linkedin-site }

  - if: "{{ config.text.trim() == '' || size(config.text) > steps.site.maxLength }}"
    fail: LinkedIn takes 1 to {{ steps.site.maxLength }} characters, and this comment has {{ size(config.text.trim()) }}.

  - id: send
    browser:
      - open: "{{ config.url }}"
      - fill: { role: "{{ steps.site.roles.editor }}", name: "{{ steps.site.labels.editor }}" }
        text: "{{ config.text }}"
        timeout: "{{ steps.site.pageTimeout }}"
      - click:
          - "{{ steps.site.selectors.submit }}"
          - >-
            {{ steps.site.selectors.oldSubmit.replace('{photo}', toJson(steps.site.labels.photo))
                 .replace('{submit}', toJson(steps.site.labels.submit)) }}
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
      # The new layout's status says only that the request was dealt with. Its answer must hold this comment, and no other.
      confirmed: >-
        {{ self.answer.status in steps.site.createdStatuses
           || self.answer.status in steps.site.answeredStatuses && self.answer.text.contains(toJson(config.text.trim()))
              && [self.answer.text.capture(steps.site.patterns.commentUrn)].all(urn,
                   urn != null && !self.answer.text.replace(urn, '').matches(steps.site.patterns.commentUrn)) }}
      refused: "{{ self.?answer.status in steps.site.refusalStatuses }}"
      receipt:
        url: "{{ config.url + steps.site.commentLink + urlEncode(self.answer.text.capture(steps.site.patterns.commentUrn)) }}"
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
          url: "{{ config.url + steps.site.commentLink + urlEncode(steps.same.comments[0].urn) }}"

result:
  url: "{{ run.dryRun ? null : steps.send.?url }}"
