# The public files of each recipe, pinned by commit and checksum.
# A licence is the one that the repository states. Where we found none, it is null.

blood_samples:
  - repository: albert-ying/MethylGPT
    commit: 7e82fcc05538c82e2b167ab2c1056940dae83349
    licence: MIT
    files:
      labels:
        path: tutorials/get_embeddings/compiled_metadata.csv.gz
        sha256: dd58359154b5fbfb615de08d8c793471c3c8aa89ac00da8d3a88466ea600962b
  - repository: demh/epigenetic_ageing_clock
    commit: 6fd592a4672a0281818a2a4c45ddf239b892097d
    licence: null
    files:
      GSE40279 cells:
        path: paper/blood_control/cc_files/GSE40279_cc_predictions.csv
        sha256: c69440915fcc24bc4a6511041f556e83e61ee9154b78956e58c6f44960d1ed58
      GSE42861 cells:
        path: paper/blood_control/cc_files/GSE42861_cc_predictions.csv
        sha256: e0b73e8fdb1f63d0835b8f24e4b64404c74037b1c907f41664f7afe9a6b2dc20
      GSE51032 cells:
        path: paper/blood_control/cc_files/GSE51032_cc_predictions.csv
        sha256: 0726a025463bd2c903a5816e87e68152a6efbc44a5163f7fd94d1f23573c6c4d
      GSE40279 key:
        path: paper/blood_control/metadata_files/GSE40279_sample_key.txt
        sha256: 171d333b884bd4ed4edc233cfc9f26fa724bf3b6a2b11353aea226b982244e7c
      GSE40279 records:
        path: paper/blood_control/metadata_files/metadata_GSE40279.tsv
        sha256: 825639671efc26c3570fb1c2ced837b417ed923f6096a401cdee8c830ac587bf
      GSE42861 records:
        path: paper/blood_control/metadata_files/metadata_GSE42861.tsv
        sha256: f5d9fa2a9caeb32641a0dfc2bfd464345455cc57b8ed9d3421821178d89aa49c
      GSE51032 records:
        path: paper/blood_control/metadata_files/metadata_GSE51032.tsv
        sha256: f9aa9dda63bd582e85e14a409cb87e67a5ddaf6ea0e7ab1897b66d71430ea867

clock_cpgs:
  - repository: isabay777-dev/epigenetic-clock-external-validation
    commit: 4ad5c67cbc293d696cf7a69ba2283138a1459110
    licence: MIT
    files:
      clock_cpgs:
        path: data/gse40279_clock_cpgs.csv
        sha256: d1eef2ec272271601f34ab18a1537cd8f010899e5ad1bab82315547a4aae906e

down_syndrome:
  - repository: zuberek/probAge
    commit: 64975ac2e824af84004386b7899f5b051c356196
    licence: null
    files:
      down_syndrome:
        path: resources/downsyndrome.h5ad
        sha256: 1d99455d28bef7eff8999b601966983c8c22471eb4a2e5d94d8960dfbd080a9b

human_panel:
  - repository: cjax21/GENE6145
    commit: bfb4fa4c8be0b3fcc1d3a48d863b615ee2d40526
    licence: null
    files:
      panel_test:
        path: data_source/test_rows_labels.csv
        sha256: 8c4e65cef58cf3efb1e0adc15c27dc067938d47147c928fed357dbd61502fa04
      panel_train:
        path: data_source/train_rows.csv
        sha256: 4cf5674dd3615c68356813b5c6ec982a7e1c420b31a215a2972c051f73eae950

leukaemia:
  - repository: bioc/iNETgrate
    commit: a5e483c383370e68c71bd82f5064e51b0556589a
    licence: GPL-3
    files:
      leukaemia:
        path: data/toyRawAml.rda
        sha256: 9ee48a3452b5fda47ba881e755acdee6d953af0e6b098288f08a945d8d8e15d9

nhanes:
  - repository: dayoonkwon/BioAge
    commit: b1f9fc02f086cd4aa74185f2335ab1366082e7fe
    licence: GPL-3
    files:
      nhanes_people:
        path: data/NHANES4.rda
        sha256: de407b8bae125d07eefe383b8c08d558ef74d46f39f6ed563518e312cf564b46
  - repository: ehsanx/EpiMethods
    commit: d90c57e91c28c9644f18069a93a956991af51e18
    licence: null
    files:
      nhanes_deaths 1999-2000:
        path: LabExercises/accessingE2/Data/nhanes-external-data/NHANES_1999_2000_MORT_2019_PUBLIC.dat
        sha256: af2c0e4280af6d0e278d2b669f042ee5be046e8c8051d5a4797d3dea0d5b4526
      nhanes_deaths 2001-2002:
        path: LabExercises/accessingE2/Data/nhanes-external-data/NHANES_2001_2002_MORT_2019_PUBLIC.dat
        sha256: 9d77c5d7ed9918ff5097fe226c0daa70a66c5b239fe75b5e81ff1116ee41d79d
  - repository: shywatson/social_support_DNAm_NHANES
    commit: 07bfc345a6d92b41f4c5cb844eca46a4c2c2a1af
    licence: null
    files:
      nhanes_clocks:
        path: dnmepi.sas7bdat
        sha256: 583e0660eafac5b4b2600a18bc4ca6e8a342fd1e87a78c1b03063b14223d956f

purified_cells:
  - repository: carpentries-incubator/high-dimensional-stats-r
    commit: e90de1bbbd3b2a6917d5dfed18743fcbe8585afd
    licence: CC-BY 4.0
    files:
      purified_cells:
        path: episodes/data/methylation.rds
        sha256: 5380c2c22d6535a2a76b263e2802a386da3938d7e909335e2e846c7bcbce606b

replicates:
  - repository: MorganLevineLab/methylCIPHER
    commit: e62937ef7ba6ed1ff3472a178999328381d43d51
    licence: null
    files:
      replicate_betas:
        path: data-raw/Ltd_CpG_beta_example.RData
        sha256: 2d226288d28a5bf38a51bb298e11244bbfb0ff918fae4fea0c7f159e922952e4
  - repository: SkinnerCM/conboy-laboratory
    commit: d012d2e71f1482c7684bccb1f8dd7342ddddb5a1
    licence: null
    files:
      replicate_records:
        path: dissertation/data/raw/GSE55763_sample_sheet.xlsx
        sha256: f9919ddb8366980ac9d022e600ebea173971e39c2ac6999c89a4e8e9b652a629

whale_panel:
  - repository: kmartien/FKW_epigenetic_age
    commit: b3e6a52398e5dacdf9de37f06e573f31d998a96a
    licence: null
    files:
      whales:
        path: data/age_and_methylation_data.rdata
        sha256: 0a58e1705c70471044d0502a5ff28986e872aeb72e8abd99a56c700d1eec755f
