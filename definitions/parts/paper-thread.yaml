id: paper-thread
description: Post a paper on X and reply to that post with its link. Yields {posted, postUrl, replied}.
hidden: true

config:
  title: ""
  abstract: ""
  upvotes: null
  link: ""
  image: null
  account: ""

steps:
  # The footer always fits. The title gets what is left of X's 280, and the abstract what is left after that.
  - set:
      footer: >-
        {{ config.upvotes == null ? '' : '\n\n' + string(config.upvotes) + ' upvotes on HuggingFace Daily Papers' }}
  - set:
      title: "{{ config.title.trim().truncateWeighted(280 - vars.footer.weightedLength(), '...') }}"
  - set:
      room: "{{ 280 - weightedLength(vars.title + '\\n\\n' + vars.footer) }}"
  - set:
      abstract: >-
        {{ vars.room < 20 || config.abstract in ['', config.title]
           ? '' : '\n\n' + config.abstract.truncateWeighted(vars.room, '...') }}

  - id: post
    call: x-post
    with:
      text: "{{ vars.title }}{{ vars.abstract }}{{ vars.footer }}"
      image: "{{ config.image }}"
      account: "{{ config.account }}"

  # If only this fails, the next run takes the post from its receipt and sends just the link.
  - id: link
    if: "{{ steps.post.url != null }}"
    call: x-reply
    with: { to: "{{ steps.post.url }}", text: "Paper: {{ config.link }}", account: "{{ config.account }}", rate: ownReplies }
    onError: partial

result:
  posted: "{{ steps.post.runId == run.id }}"
  postUrl: "{{ steps.post.url }}"
  replied: "{{ steps.link != null }}"
