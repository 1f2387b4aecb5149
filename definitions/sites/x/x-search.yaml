id: x-search
description: Other people's latest posts for a search on X, as x-read-timeline yields them.
hidden: true
platform: x

config:
  query: ""
  max: 20

steps:
  - { id: x, call: x-site }

  - id: posts
    call: x-read-timeline
    with:
      url: "{{ steps.x.url }}/search?q={{ urlEncode(config.query) }}&src=typed_query&f=live"
      max: "{{ config.max }}"

  - return: "{{ steps.posts.filter(post, !post.mine && post.text != '') }}"
