# Writes moderators_people.csv (simulated) and moderators_fits.csv. Run in this folder.
set.seed(1)
n <- 90
people <- data.frame(
  age = round(runif(n, 20, 80), 1), sex = sample(c("male", "female"), n, TRUE),
  smoking = sample(c("never", "ex", "current"), n, TRUE), dose = round(rexp(n), 3),
  family = sample(12, n, TRUE)
)
people$state <- round(with(people, 9 * sqrt(age) + dose + 2 * (smoking == "current") +
  rnorm(12)[family] + rnorm(n, 0, 2)), 3)
write.csv(people, "moderators_people.csv", row.names = FALSE)

people$smoking <- relevel(factor(people$smoking), "never")
whole <- lm(state ~ dose + smoking + sex + age + sqrt(age), people)
plain <- coef(summary(whole))[2:4, ]
write.csv(data.frame(
  estimate = plain[, 1], error = plain[, 2], p = plain[, 4],
  low = confint(whole)[2:4, 1], high = confint(whole)[2:4, 2],
  holm = p.adjust(plain[, 4], "holm"), bonferroni = p.adjust(plain[, 4], "bonferroni"),
  fdr_bh = p.adjust(plain[, 4], "BH"), none = plain[, 4],
  version = R.version.string
), "moderators_fits.csv")
