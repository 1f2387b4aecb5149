id: sync-files
name: Sync files
description: Download the files that a paginated, logged-in site lists, and upload each of them once.
platform: web

config:
  listUrl: "" # the first page of the list
  link: a[download] # the link to a file; its text is the file's name
  nextPage: a[rel=next]
  uploadUrl: "" # takes a multipart POST with the fields `file` and `source`
  maxFiles: 50 # new files in one run
  maxListed: 1000 # how far down the list to look

steps:
  - if: "{{ config.listUrl == '' || config.uploadUrl == '' }}"
    fail: Set listUrl and uploadUrl, in config/sync-files.json or with --set.

  - id: list
    readOnly: true # turning pages changes nothing, so a dry run may do it
    browser:
      - open: "{{ config.listUrl }}"
      # Without this, a list that is slow to load or has changed its markup would read as "no new files".
      - waitFor: "{{ config.link }}"
      - extract: "{{ config.link }}"
        fields: { name: "", url: { attr: href, absolute: true } }
        more: "{{ config.nextPage }}"
        uniqueBy: url
        max: "{{ config.maxListed }}"
        as: files

  - id: files
    each: "{{ steps.list.files }}"
    as: file
    dedup:
      store: synced-files
      # S3, CloudFront, Google and Azure sign a link afresh on each visit, and its path alone names the file.
      key: >-
        {{ file.url.matches('(?i)[?&](X-Amz-Signature|X-Goog-Signature|AWSAccessKeyId|Key-Pair-Id|sv=.*&sig)=')
        ? file.url.split('?')[0] + file.url.capture('(?i)[?&](versionId=[^&]*|generation=[^&]*)').orValue('')
        : file.url }}
    limit: "{{ config.maxFiles }}"
    steps:
      - id: fetched
        idempotent: true
        browser:
          - download: "{{ file.url }}"
            saveTo: "downloads/{{ file.name.replace('/', '-') }}"
            as: saved
      - id: upload
        # Without `refused`, an expired token would leave every file in doubt.
        once: { refused: "{{ self.?status in [400, 401, 403, 404, 413, 422, 429] }}" }
        http:
          url: "{{ config.uploadUrl }}"
          headers: { authorization: "Bearer ${SYNC_FILES_TOKEN}" }
          form: { source: "{{ file.url }}", file: { file: "{{ steps.fetched.saved.path }}" } }

result:
  uploaded: "{{ items.files.filter(i, i.status == 'done').map(i, i.item.name) }}"
  skipped: "{{ size(items.files.filter(i, i.status == 'duplicate')) }}"
  failed: "{{ size(items.files.filter(i, i.status == 'failed')) }}"
  unknown: "{{ size(items.files.filter(i, i.status == 'unknown')) }}"
  deferred: "{{ size(items.files.filter(i, i.status == 'deferred')) }}"
