site_name: camstudy
site_description: Perceptual user studies of virtual cameras
hooks: [scripts/site_hooks.py]
watch: [README.md, CHANGELOG.md, examples]
use_directory_urls: false

theme:
  name: material
  font: false  # Load nothing from another host.
  palette: {primary: blue grey, accent: deep orange}
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - search.highlight
    - toc.integrate

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

# With --strict, a page that is missing below or a link that leads nowhere fails the build.
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: /examples/

nav:
  - Home: index.md
  - Installing: installing.md
  - Tutorial: tutorial.md
  - Recipes:
      - By kind of study:
          - detecting.md
          - ratings.md
          - thresholds.md
          - comparisons.md
          - adjusting.md
          - playing.md
          - sickness.md
          - online.md
          - engines.md
      - Shipped studies:
          - studies.md
          - studies/locomotion-mode.md
          - studies/transition-detection.md
          - studies/avatar-property.md
          - studies/speed-factor.md
          - studies/head-bob-threshold.md
          - studies/tracking-preference.md
          - studies/clip-comparison.md
          - studies/story-viewing.md
          - studies/vignette-sickness.md
          - studies/travelled-distance.md
          - studies/aiming-latency.md
          - studies/follow-camera.md
  - Guides:
      - For the designer:
          - protocols.md
          - power.md
          - scenes.md
          - worlds.md
          - stories.md
          - sound.md
          - stages.md
          - online-clips.md
          - online-page.md
          - extending.md
      - For the experimenter:
          - experimenter.md
          - station.md
          - lab.md
          - markers.md
          - going-public.md
      - For the analyst:
          - analyst.md
          - statistics.md
          - random-factors.md
          - missing.md
          - mixed.md
          - tables.md
          - python.md
      - For the maintainer:
          - architecture.md
          - performance.md
  - Reference:
      - Keys, commands and Python: reference.md
      - Changelog: CHANGELOG.md
      - data.md
      - engine-messages.md
      - Camera models:
          - cameras/gait.md
          - cameras/walking.md
          - cameras/rig.md
          - cameras/navigation.md
          - cameras/recorded.md
