id: paper-post
description: Post a paper on X, cut to fit. Yields {posted, postUrl}; `posted` is false if an earlier run did it.
hidden: true

config:
  title: ""
  abstract: ""
  upvotes: null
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

result:
  posted: "{{ steps.post.runId == run.id }}"
  postUrl: "{{ steps.post.url }}"
