id: x-read-timeline
description: The posts on a page of X, in order, each as {id, url, author, text, at, mine}.
hidden: true
platform: x

config:
  url: ""
  max: 20

steps:
  - { id: x, call: x-site }

  - id: page
    readOnly: true
    browser:
      - open: "{{ config.url }}"
      # A redesigned page shows none of these, and fails here instead of passing for empty.
      - waitFor: "{{ [steps.x.selectors.post, steps.x.selectors.noPosts, steps.x.selectors.loadError] }}"
        timeout: "{{ steps.x.pageTimeout }}"
      - { extract: "{{ steps.x.selectors.profileLink }}", fields: { path: { attr: href } }, min: 1, as: me }
      - extract: "{{ steps.x.selectors.post }}"
        fields:
          path: { selector: "{{ steps.x.selectors.permalink }}", attr: href }
          text: "{{ steps.x.selectors.text }}"
          at: { selector: "{{ steps.x.selectors.time }}", attr: datetime }
        more: scroll
        uniqueBy: path
        max: "{{ config.max }}"
        as: rows
      - { extract: "{{ steps.x.selectors.loadError }}", as: errors }

  - if: "{{ size(steps.page.errors) > 0 }}"
    fail: X did not load {{ steps.page.url }}, as when it throttles an account. Try again later.

  # Adverts have no permalink, and some posts have no text.
  - set:
      rows: '{{ steps.page.rows.filter(row, row.path.orValue("").matches(r"/status/\d+$")) }}'
      origin: "{{ steps.page.url.capture('^https?://[^/]+') }}"
  - if: "{{ size(steps.page.rows) > 0 && !vars.rows.exists(row, row.text != null) }}"
    fail: >-
      No post on {{ steps.page.url }} has both a permalink and a text. If X has changed, correct selectors.permalink
      and selectors.text in config/x-site.json.

  - return: >-
      {{ vars.rows.map(row, {
           'id': row.path.capture(r'(\d+)$'),
           'url': vars.origin + row.path,
           'author': row.path.capture(r'(\w+)/status/'),
           'text': row.text.orValue(''),
           'at': row.at,
           'mine': row.path.startsWith(steps.page.me[0].path + '/')}) }}
