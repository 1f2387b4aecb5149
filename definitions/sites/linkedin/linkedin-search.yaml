id: linkedin-search
description: Other people's latest posts for a search on LinkedIn, each as {id, url, author}.
hidden: true
platform: linkedin

config:
  query: ""
  max: 10

steps:
  - { id: site, call: linkedin-site }
  - set: { menus: "button[aria-label*={{ toJson(steps.site.labels.menu) }}]" }

  - id: page
    readOnly: true
    browser:
      - open: "{{ steps.site.url }}/search/results/content/?keywords={{ urlEncode(config.query) }}&origin=SWITCH_SEARCH_VERTICAL&sortBy=%22date_posted%22"
      # A throttled or redesigned page shows neither of these, and fails here instead of passing for empty.
      - waitFor: ["{{ vars.menus }}", { text: "{{ steps.site.labels.noResults }}" }]
        timeout: "{{ steps.site.pageTimeout }}"
      - waitFor: "{{ steps.site.selectors.myPhoto }}"
      - { extract: "{{ steps.site.selectors.myPhoto }}", fields: { name: { attr: alt } }, as: me }
      # This only loads more results. It takes two posts by one author for one, so they are counted afresh.
      - { extract: "{{ vars.menus }}", fields: { label: { attr: aria-label } }, more: scroll, max: "{{ config.max }}" }
      - { extract: "{{ vars.menus }}", max: "{{ config.max }}", as: menus }

  # A result has no link but the one that its menu copies. Menus go by position, as one author may have two posts.
  - id: posts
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
          - { extract: "{{ vars.menus }} >> nth={{ index }}", fields: { label: { attr: aria-label } }, as: menu }
          - click: { role: menuitem, name: "{{ steps.site.labels.copyLink }}" }
          - { eval: () => window.copiedLink, as: link }
      - if: "{{ (' ' + steps.copied.menu[0].label + ' ').contains(' ' + steps.page.me[0].name + ' ') }}"
        return: null
      - set:
          url: "{{ steps.copied.link.split('?')[0] }}"
          origin: "{{ steps.page.url.capture('^https?://[^/]+/') }}"
      - if: '{{ !vars.url.startsWith(vars.origin) || !vars.url.matches(r"\d{15,}") }}'
        fail: The menu copied {{ toJson(vars.url) }}, which is not a link to a post.
      - return:
          id: '{{ vars.url.capture(r".*\D(\d{15,})") }}'
          url: "{{ vars.url }}"
          author: "{{ steps.copied.menu[0].label.replace(steps.site.labels.menu, '').trim() }}"

  - return: "{{ steps.posts.filter(post, post != null).uniqueBy(post, post.id) }}"
