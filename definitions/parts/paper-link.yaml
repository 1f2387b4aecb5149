id: paper-link
description: Reply to a paper's post with its link. Yields {replied}.
hidden: true

config:
  postUrl: null # null in a dry run
  link: ""
  account: ""

steps:
  # If only this fails, a later run takes the post from its receipt and sends just the link.
  - id: reply
    if: "{{ config.postUrl != null }}"
    call: x-reply
    with:
      {
        to: "{{ config.postUrl }}",
        text: "Paper: {{ config.link }}",
        account: "{{ config.account }}",
        rate: ownReplies,
      }
    onError: partial

result:
  replied: "{{ steps.reply.?url != null }}"
