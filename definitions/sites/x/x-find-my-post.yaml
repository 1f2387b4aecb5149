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
  - set:
      mine: "{{ steps.page.slice(vars.parentAt + 1).filter(post, post.mine) }}"

  # X shows emoji as pictures and links without their scheme, so both sides are compared without these.
  - set:
      texts: >-
        {{ ([config.text] + vars.mine.map(post, post.text)).map(text,
             text.replace('https://', '').replace('http://', '').replace('www.', '').replace('\n', ' ').split('')
               .filter(c, c.matches(r'[ \pL\pM\pN\pP\p{Sc}\p{Sm}]') && c != '\ufe0f').join('')
               .split(' ').filter(word, word != '')) }}
  - set:
      typed: "{{ vars.texts[0] }}"
      letters: "{{ vars.texts[0].join('') }}"
      posts: "{{ range(size(vars.mine)).map(n, merge(vars.mine[n], {'words': vars.texts[n + 1]})) }}"

  - set:
      # A long link is cut off with "…". An earlier post may differ only past that cut, so it does not count.
      same: >-
        {{ vars.posts.filter(post, size(post.words) > 0 && size(post.words) == size(vars.typed)
             && range(size(vars.typed)).all(n, post.words[n] == vars.typed[n]
               || (config.replyTo != null || post.at >= run.startedAt)
                  && vars.typed[n].contains('/') && post.words[n].endsWith('…')
                  && vars.typed[n].startsWith(post.words[n].slice(0, -1)))) }}
      # A post that says little but what was typed may be that text, shown in some way that is not foreseen here.
      alike: >-
        {{ vars.posts.filter(post, size(post.words) == 0 ? vars.letters == ''
             : size(post.words.filter(word, vars.letters.contains(word.replace('…', '')))) >= size(post.words) * 0.75) }}

result:
  # The newest, since a pinned post with the same words would hide it.
  url: "{{ vars.same.sortBy(post, post.at).last().?url }}"
  # Any reply of ours leaves a doubt, and so does a thread that, with its adverts, may go on past what was read.
  absent: >-
    {{ config.replyTo == null ? size(vars.same + vars.alike) == 0 : size(vars.mine) == 0 && size(steps.page) <= 20 }}
