id: rows-to-wordpress
name: Rows to WordPress
description: Make a WordPress post of each new row of a spreadsheet, once.

config:
  file: "" # CSV, TSV or xlsx, with the columns `title` and `body`
  site: ${WORDPRESS_URL} # https://USER:APPLICATION-PASSWORD@blog.example.com
  status: draft # or publish
  maxPosts: 20 # new rows in one run

steps:
  - if: "{{ config.file == '' }}"
    fail: Set file, in config/rows-to-wordpress.json or with --set.

  - id: sheet
    read: { path: "{{ config.file }}", parse: table }

  - id: posts
    each: "{{ steps.sheet.rows }}"
    as: row
    dedup: { store: wordpress-posts, key: "{{ row.title.trim() }}" }
    limit: "{{ config.maxPosts }}"
    steps:
      - http:
          url: "{{ config.site }}/?rest_route=/wp/v2/posts"
          # WordPress takes both as HTML, and would run what stands in [brackets] as a shortcode.
          json:
            title: "{{ htmlEscape(row.title) }}"
            content: "{{ htmlEscape(row.body).replace('[', '&#91;') }}"
            status: "{{ config.status }}"
        once:
          proof:
            url: "{{ config.site }}/?rest_route=/wp/v2/posts&status=any&orderby=id&_fields=title,link"
            text: "{{ row.title }}"
          # Without this, a wrong password would leave every row in doubt.
          refused: "{{ self.?status in [400, 401, 403, 404, 429] }}"
          receipt: { url: "{{ self.json.link }}" }
      - return: "{{ row.title }}"

result:
  posted: "{{ steps.posts }}"
  skipped: "{{ size(items.posts.filter(i, i.status == 'duplicate')) }}"
  deferred: "{{ size(items.posts.filter(i, i.status == 'deferred')) }}"
