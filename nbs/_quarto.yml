# Read only by nbdev-docs, which would render the notebooks without running them. The site's options are in ../_quarto.yml.
project:
  type: website
  pre-render: python -c "raise SystemExit('Build the site with make site.')"
