id: x-find-my-post
description: Look for a recent post of the logged-in account. Yields {url, absent}; with neither, it cannot tell.
hidden: true
platform: x

config:
  text: ""
  replyTo: null
  account: "" # if set, the handle that must be logged in

steps:
  - { id: x, call: x-site }

  - id: home
    if: "{{ config.replyTo == null || config.account != '' }}"
    readOnly: true
    browser:
      - open: "{{ steps.x.url }}/home"
      - { waitFor: "{{ steps.x.selectors.profileLink }}", timeout: "{{ steps.x.pageTimeout }}" }
      - if: "{{ config.account != '' }}"
        waitFor: ":is({{ steps.x.selectors.profileLink }})[href={{ toJson('/' + config.account.replace('@', '')) }} i]"
        timeout: 2s
        login: true
      - { extract: "{{ steps.x.selectors.profileLink }}", fields: { path: { attr: href } }, as: me }

  # Only the parent's own page tells what answers it. There, its replies are the rows after it.
  - id: page
    call: x-read-timeline
    with: { url: "{{ config.replyTo != null ? config.replyTo : steps.x.url + steps.home.me[0].path }}", max: 30 }
  - set:
      parentAt: '{{ steps.page.map(post, post.id).indexOf(config.replyTo.orValue("").capture(r"/status/(\d+)")) }}'
  - if: "{{ config.replyTo != null && vars.parentAt == -1 }}"
    return: { url: null, absent: false }

  # `matchesText` ignores case and punctuation, so it can raise a doubt but cannot tell an older post from this one.
  # For that, the words must be equal but for emoji and a link's start, which X does not show as text.
  - set:
      posts: >-
        {{ ([{'text': config.text}] + steps.page.slice(vars.parentAt + 1).filter(post, post.mine)).map(post, merge(post,
             {'words': post.text.replace('https://', '').replace('http://', '').replace('www.', '').replace('\n', ' ')
               .split('').filter(c, c.matches(r'[ \pL\pM\pN\pP\p{Sc}\p{Sm}]') && c != '\ufe0f').join('')
               .split(' ').filter(word, word != '')})) }}
  - set: { typed: "{{ vars.posts[0].words }}", mine: "{{ vars.posts.slice(1) }}" }
  # A long link is cut off with "…". An earlier post may differ only past that cut, so it does not count.
  - set:
      same: >-
        {{ vars.mine.filter(post, size(post.words) > 0 && size(post.words) == size(vars.typed)
             && range(size(vars.typed)).all(n, post.words[n] == vars.typed[n]
               || (config.replyTo != null || post.at >= run.startedAt) && vars.typed[n].contains('/')
                  && post.words[n].endsWith('…') && vars.typed[n].startsWith(post.words[n].slice(0, -1)))) }}

result:
  # The newest, since a pinned post with the same words would hide it.
  url: "{{ vars.same.sortBy(post, post.at).last().?url }}"
  # A doubt is left by any reply of ours, by a thread that may go on past what was read, and by a post much like this.
  absent: >-
    {{ config.replyTo != null ? size(vars.mine) == 0 && size(steps.page) <= 20
       : size(vars.same) == 0 && !vars.mine.exists(post, size(post.words) == 0 ? size(vars.typed) == 0
           : size(post.words.filter(word, word.endsWith('…') ? config.text.contains(word.slice(0, -1))
               : config.text.matchesText(word))) >= size(post.words) * 0.75) }}
