# Publishes site/ when it differs from the last deployment that succeeded.
# In the repository's settings, set Pages' source to "GitHub Actions".
name: Pages

on:
  push:
    paths: ["site/**"]
  workflow_call: # from pages-retry.yml
  workflow_dispatch:

permissions: {}

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  compare:
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: read
      deployments: read
    outputs:
      changed: ${{ steps.compare.outputs.changed }}
    steps:
      - id: compare
        env:
          GH_TOKEN: ${{ github.token }}
        shell: bash
        run: |
          api() { gh api "repos/$GITHUB_REPOSITORY/$1" --jq "$2"; }
          site_at() { api "git/trees/$1" '.tree[] | select(.path == "site") | .sha'; }
          deployments=$(api "deployments?environment=github-pages&per_page=30" '.[] | "\(.id) \(.sha)"')
          deployed=none
          while read -r id commit; do
            if [ -n "$id" ] && [ "$(api "deployments/$id/statuses" 'any(.state == "success")')" = true ]; then
              deployed=$(site_at "$commit") || deployed=none
              break
            fi
          done <<< "$deployments"
          current=$(site_at "$GITHUB_SHA")
          if [ "$current" = "$deployed" ]; then changed=false; else changed=true; fi
          echo "changed=$changed" >> "$GITHUB_OUTPUT"

  deploy:
    needs: compare
    if: needs.compare.outputs.changed == 'true'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
        with:
          sparse-checkout: site
          persist-credentials: false
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5
