# Makes up for a deployment that was missed. GitHub disables a workflow that has a schedule once the repository
# has been idle for 60 days, so the schedule is kept out of pages.yml, which must still run on the next push.
name: Pages retry

on:
  schedule:
    - cron: "29 * * * *"

permissions: {}

jobs:
  pages:
    uses: ./.github/workflows/pages.yml
    permissions:
      contents: read
      deployments: read
      pages: write
      id-token: write
