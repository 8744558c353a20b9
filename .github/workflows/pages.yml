# Publishes the site. In the repository's settings, set the source of Pages to "GitHub Actions".
name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: read
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: quarto-dev/quarto-actions/setup@v2
        with:
          version: 1.9.38
      - id: pages
        uses: actions/configure-pages@v6
      - run: make test-site
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
      - name: Keep the site's notebooks on the branch `notebooks`, from which Colab opens them
        working-directory: _site
        run: |
          export GIT_DIR="$GITHUB_WORKSPACE/.git" GIT_WORK_TREE=. GIT_INDEX_FILE="$RUNNER_TEMP/index"
          git add --force -- '*.ipynb'
          commit=$(git -c user.name=site -c user.email=site@users.noreply.github.com commit-tree -m "Publish the notebooks" "$(git write-tree)")
          git push --force origin "$commit:refs/heads/notebooks"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
