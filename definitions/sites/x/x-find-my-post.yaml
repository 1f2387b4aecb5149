id: x-find-my-post
description: Look for a recent post of the logged-in account. Yields {url, absent}; with neither, it cannot tell.
hidden: true
platform: x

config:
  text: ""
  replyTo: null

steps:
  - { id: x, call: x-site }

  - id: home
    readOnly: true
    browser:
      - open: "{{ steps.x.url }}/home"
      - { waitFor: "{{ steps.x.selectors.profileLink }}", timeout: "{{ steps.x.pageTimeout }}" }
      - { extract: "{{ steps.x.selectors.profileLink }}", fields: { path: { attr: href } }, as: me }

  - id: posts
    call: x-read-timeline
    with: { url: "{{ steps.x.url }}{{ steps.home.me[0].path }}/with_replies", max: 20 }

  # X shortens links and shows emoji as pictures, so only the words read back as they were typed.
  - set:
      words: >-
        {{ config.text.replace('\n', ' ').split(' ').filter(word, !word.contains('/'))
             .map(word, word.capture(r'[\pL\pN]+')).filter(word, word != null) }}
      parentId: '{{ config.replyTo.orValue("").capture(r"/status/(\d+)") }}'
  - set:
      # Positions in the timeline, where a reply comes right after its parent.
      alike: >-
        {{ range(size(steps.posts)).filter(at,
             steps.posts[at].mine && vars.words.all(word, steps.posts[at].text.contains(word))) }}
  - set:
      same: >-
        {{ vars.alike.filter(at,
             vars.parentId == null ? size(vars.words) > 0 : at > 0 && steps.posts[at - 1].id == vars.parentId) }}

result:
  url: "{{ size(vars.same) > 0 ? steps.posts[vars.same[0]].url : null }}"
  # A stranger's post is on this page only if it has some reply of ours, and a look-alike at the top has no parent shown.
  absent: >-
    {{ vars.parentId == null ? size(vars.alike) == 0
       : !(0 in vars.alike) && !steps.posts.exists(post, post.id == vars.parentId && !post.mine) }}
