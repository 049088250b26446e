# A build copies the pages of book/ to the root, beside notebooks/ and docs/.
format: jb-book
root: index
parts:
  - caption: Before you start
    chapters:
      - file: primer
      - file: data
  - caption: A clock from densities
    chapters:
      - file: notebooks/kde_construction
      - file: notebooks/weighting
      - file: notebooks/benchmarking
      - file: notebooks/purified_cells
      - file: notebooks/pyrosequencing
      - file: notebooks/variation_score
      - file: notebooks/disease_variation
      - file: notebooks/lbc_survival
  - caption: The pacemaker
    chapters:
      - file: notebooks/signals_to_betas
      - file: notebooks/epm_simulation
      - file: notebooks/epm_universal
      - file: notebooks/pbb_moderators
  - caption: Beyond the papers
    chapters:
      - file: notebooks/joint_clock
      - file: notebooks/your_cohort
      - file: notebooks/claims
      - file: errata
  - caption: How to
    chapters:
      - file: docs/install
      - file: docs/howto/ages
      - file: docs/howto/train
      - file: docs/howto/study
      - file: docs/howto/calibrate
      - file: docs/howto/forensic
      - file: docs/howto/wildlife
      - file: docs/howto/exposure
      - file: docs/howto/plan
      - file: docs/howto/sweep
      - file: docs/howto/cluster
      - file: course
  - caption: Reference
    chapters:
      - file: docs/commands
      - file: docs/report
      - file: docs/inputs
      - file: docs/idat
      - file: docs/geo
      - file: docs/clocks
      - file: docs/published_clocks
      - file: docs/arrays
      - file: docs/statistics
      - file: docs/lothian
      - file: docs/stored
      - file: docs/studies
      - file: docs/checked
      - file: docs/data_terms
      - file: docs/speed
      - file: docs/architecture
      - file: api
      - file: glossary
      - file: bibliography
