id: linkedin-search
description: Other people's latest posts for a search on LinkedIn, each as {id, url, author}.
hidden: true
platform: linkedin

config:
  query: ""
  max: 10

steps:
  - { id: site, call: linkedin-site }
  - set:
      menus: "{{ steps.site.selectors.menu.replace('{menu}', toJson(steps.site.labels.menu)) }}"
      label: { attr: "{{ steps.site.attributes.label }}" }

  - id: page
    readOnly: true
    browser:
      - open: "{{ steps.site.url + steps.site.search + urlEncode(config.query) }}"
      # A throttled or redesigned page shows neither of these, and fails here instead of passing for empty.
      - waitFor: ["{{ vars.menus }}", { text: "{{ steps.site.labels.noResults }}" }]
        timeout: "{{ steps.site.pageTimeout }}"
      - if: "{{ steps.site.myName == '' }}"
        extract: "{{ steps.site.selectors.myPhoto }}"
        fields: { name: { attr: "{{ steps.site.attributes.myName }}" } }
        min: 1
        optional: true
        timeout: "{{ steps.site.pageTimeout }}"
        as: me
      # This only loads more results. It takes two posts by one author for one, so they are counted afresh.
      - { extract: "{{ vars.menus }}", fields: { label: "{{ vars.label }}" }, more: scroll, max: "{{ config.max }}" }
      - { extract: "{{ vars.menus }}", max: "{{ config.max }}", as: menus }

  - set: { me: "{{ steps.page.?me[0].name.orValue(steps.site.myName) }}" }
  - if: "{{ vars.me == '' }}"
    fail: LinkedIn does not show your name, which tells your posts from others. Set myName in config/linkedin-site.json.

  # A result has no link but the one that its menu copies. Menus go by position, as one author may have two posts.
  - id: links
    each: "{{ steps.page.menus }}"
    as: menu
    steps:
      - id: copied
        readOnly: true
        browser:
          # Catches the link on its way to the clipboard, which may be stale and is the user's own.
          - eval: |
              () => {
                window.copiedLink = new Promise((resolve) => {
                  navigator.clipboard.writeText = async (text) => resolve(text);
                });
              }
          - click: "{{ vars.menus }} >> nth={{ index }}"
          # Read here, since the list shifts if the page is loaded again between steps.
          - { extract: "{{ vars.menus }} >> nth={{ index }}", fields: { label: "{{ vars.label }}" }, as: menu }
          - click: { role: "{{ steps.site.roles.copyLink }}", name: "{{ steps.site.labels.copyLink }}" }
          - { eval: () => window.copiedLink, as: link }
      - if: "{{ (' ' + steps.copied.menu[0].label + ' ').contains(' ' + vars.me + ' ') }}"
        return: null
      - return:
          url: "{{ steps.copied.link }}"
          author: "{{ steps.copied.menu[0].label.replace(steps.site.labels.menu, '').trim() }}"

  # A short link names no post. Following one leaves the results, so that comes last.
  - id: posts
    each: "{{ steps.links.filter(link, link != null) }}"
    as: link
    steps:
      - id: followed
        if: "{{ link.url.matches(steps.site.patterns.shortLink) }}"
        readOnly: true
        browser: [{ open: "{{ link.url }}" }]
      - set:
          url: "{{ steps.followed.?url.orValue(link.url).split('?')[0] }}"
          origin: "{{ steps.page.url.capture('^https?://[^/]+/') }}"
      - if: "{{ !vars.url.startsWith(vars.origin) || !vars.url.matches(steps.site.patterns.postId) }}"
        fail: The menu's link leads to {{ toJson(vars.url) }}, which is not a post.
      - return:
          id: "{{ vars.url.capture(steps.site.patterns.postId) }}"
          url: "{{ vars.url }}"
          author: "{{ link.author }}"

  - return: "{{ steps.posts.uniqueBy(post, post.id) }}"
