# The real studies behind the stored results. Run it from the studies folder: see docs/stored.md.
# With no validation_studies, the WKDE chapters run every split that follows the paper's design.
kde_construction: &controls
  cohort: &nine
    - geo:GSE207605/GSE103657
    - geo:GSE207605/GSE30870
    - geo:GSE207605/GSE36054
    - geo:GSE207605/GSE40279
    - geo:GSE207605/GSE41169
    - geo:GSE207605/GSE42861
    - geo:GSE207605/GSE51032
    - geo:GSE207605/GSE64495
    - geo:GSE207605/GSE73103
  samples: blood_samples.csv
  where: {group: control}
weighting: *controls
variation_score: *controls

benchmarking:
  <<: *controls
  # This extract covers Horvath's and Hannum's clocks, in a study that both were trained on.
  arrays: {source: gse40279_clock_cpgs.csv.gz, samples: blood_samples.csv, id_column: sample_geo_accession}
  replicates: {name: GSE55763, source: replicates/betas.csv.gz, samples: replicates/samples.csv}

purified_cells:
  cohort:
    - name: Sorted cells (GSE110554)
      study: GSE110554
      source: purified_cells/m_values.csv.gz
      samples: purified_cells/samples.csv
  # The only whole blood here that shares more than a few CpGs with that extract.
  training: gse40279_clock_cpgs.csv.gz
pyrosequencing:
  cohort: {name: Forensic panel (Naue et al. 2017), source: human_targeted_panel.csv}
disease_variation:
  cohort:
    - name: Down syndrome
      study: GSE52588
      source: down_syndrome/betas.csv
      samples: down_syndrome/samples.csv
      group_column: status
      control: control
    - {name: Schizophrenia, source: "geo:GSE207605/GSE41169", samples: blood_samples.csv}
    - {name: Rheumatoid arthritis, source: "geo:GSE207605/GSE42861", samples: blood_samples.csv}
  training: &other_controls
    source:
      - geo:GSE207605/GSE103657
      - geo:GSE207605/GSE30870
      - geo:GSE207605/GSE36054
      - geo:GSE207605/GSE40279
      - geo:GSE207605/GSE51032
      - geo:GSE207605/GSE64495
      - geo:GSE207605/GSE73103
    samples: blood_samples.csv
    where: {group: control}
lbc_survival:
  cohort:
    - {name: Leukaemia (TCGA), source: tcga_laml/betas.csv.gz, samples: tcga_laml/samples.csv}
  time_column: days
  time_unit: days
  # Most of these patients died within two years.
  skip_years: 0
  scan_sites: null
  nhanes: nhanes_1999_2002.csv.gz
  training: *other_controls

epm_universal:
  # Every study without cell fractions, but for the twins and the children measured twice.
  cohort:
    - geo:GSE207605/GSE30870
    - geo:GSE207605/GSE36054
    - geo:GSE207605/GSE41169
    - geo:GSE207605/GSE64495
    - geo:GSE207605/GSE73103
  validation: [geo:GSE207605/GSE40279, geo:GSE207605/GSE42861, geo:GSE207605/GSE51032]
  samples: blood_samples.csv
  selection_cohort: training
pbb_moderators:
  cohort: geo:GSE207605/GSE42861
  samples: blood_samples.csv
  factor: [smoking, group]

joint_clock: *controls
