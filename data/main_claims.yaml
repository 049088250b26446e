# The few statements that each paper rests on, and the numbers of data/claims that test each.
wkde:
  - statement: A weighted sum of density maps tells age to about four years in unseen studies.
    chapter: weighting
    ids: [weighted_small_validation_error]
  - statement: Without its weights, the same clock misses by nine years.
    chapter: weighting
    ids: [unweighted_small_validation_error]
  - statement: The method works on a small targeted panel.
    chapter: pyrosequencing
    ids: [validation_error, validation_r2]
  - statement: The real age lies within one variation score of the prediction for 99 % of people.
    chapter: variation_score
    ids: [validation_coverage]
  - statement: The variation score is raised in some diseases, and not in others.
    chapter: disease_variation
    ids: [GSE124413, GSE58477, GSE152710, GSE118241, GSE52588, GSE67751, GSE131752, GSE165081, GSE41169]
  - statement: A lower variation score foresees death in the Lothian cohort of 1921.
    chapter: lbc_survival
    ids: [LBC1921_score_p]
pacemaker:
  - statement: In simulation, the pacemaker detects traits that an ordinary clock misses.
    chapter: epm_simulation
    ids: [binary_pacemaker_mean, binary_net_mean, health_pacemaker_mean, health_net_mean]
  - statement: In blood, the pacemaker's state follows the mix of cells.
    chapter: epm_universal
    ids: [pacemaker_pc1, pacemaker_pc2, pacemaker_pc3]
  - statement: A clock on the same CpGs follows only one of the three components of that mix.
    chapter: epm_universal
    ids: [cluster_pc1, cluster_pc2, cluster_pc3]
  - statement: Sex shifts the pacemaker's state more often than it shifts a clock's age.
    chapter: epm_universal
    ids: [pacemaker_sex, cluster_sex, full_sex]
  - statement: The pacemaker detects exposure to PBB, and a clock does not.
    chapter: pbb_moderators
    ids: [pacemaker_p, net_p]
