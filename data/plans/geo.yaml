# The papers' series, from GEO. A build says how much it will download before it starts.
# With no validation_studies, the WKDE chapters run every split that follows the paper's design.
kde_construction: &controls
  cohort:
    - geo:GSE207605/GSE103657
    - geo:GSE207605/GSE30870
    - geo:GSE207605/GSE36054
    - geo:GSE207605/GSE40279
    - geo:GSE207605/GSE41169
    - geo:GSE207605/GSE42861
    - geo:GSE207605/GSE51032
    - geo:GSE207605/GSE64495
    - geo:GSE207605/GSE73103
  where: {group: control}
weighting: *controls
variation_score: *controls

benchmarking:
  <<: *controls
  # Whole arrays for the published clocks. The first three are also columns of the cohort above.
  arrays:
    source: [geo:GSE40279, geo:GSE41169, geo:GSE42861, geo:GSE87571, geo:GSE52588]
    where: {group: control}

purified_cells:
  cohort: ["geo:GSE110554", "geo:GSE224807/GPL13534"]
  training: &healthy
    source:
      - geo:GSE207605/GSE103657
      - geo:GSE207605/GSE30870
      - geo:GSE207605/GSE36054
      - geo:GSE207605/GSE40279
      - geo:GSE207605/GSE51032
      - geo:GSE207605/GSE64495
      - geo:GSE207605/GSE73103
    where: {group: control}
pyrosequencing:
  # The paper's own 80 samples are not in GEO.
  arrays: geo:GSE207605/GSE40279
disease_variation:
  cohort:
    - {name: AML GSE124413, source: "geo:GSE124413"}
    - {name: AML GSE133986, source: "geo:GSE133986", cases_only: true}
    - {name: AML GSE153347, source: "geo:GSE153347", untreated: untreated, cases: all}
    - {name: AML GSE62298, source: "geo:GSE62298", cases_only: true}
    - {name: AML GSE58477, source: "geo:GSE58477"}
    - {name: AML GSE152710, source: "geo:GSE152710", treated: azacitidine, untreated: untreated}
    - {name: Myelofibrosis, source: "geo:GSE118241", cases: all}
    - {name: Down syndrome, source: "geo:GSE52588"}
    - {name: HIV, source: "geo:GSE67751"}
    - {name: Progeroid syndromes, source: "geo:GSE131752"}
    - {name: Parkinson's disease, source: "geo:GSE165081"}
    - {name: Schizophrenia, source: "geo:GSE41169"}
  training: *healthy
# lbc_survival keeps its stand-ins: the Lothian cohorts are not public. See docs/lothian.md.

epm_universal:
  # Two of the paper's four training series. Of those that validate, only GSE51032 is on its list.
  cohort: [geo:GSE87571, geo:GSE42861]
  # It has too many women to be tested for sex, and the claims on sex take three series.
  validation: [geo:GSE51032, geo:GSE40279, geo:GSE41169, geo:GSE64495]
  selection_cohort: training
  manifest: 450K
  sex_probes: true
  min_correlation: 0.4
  max_residual: 0.025
  preference: -2.5
pbb_moderators:
  # The settings of the authors' code, which gave the printed results.
  cohort: geo:GSE116339
  factor: pbb-153
  min_correlation: 0.4
  max_residual: 0.035
  preference: -2.5
  max_error: 6
  folds: 3
  # Each repeat trains on whole arrays twice more.
  repeats: 2

joint_clock: *controls
