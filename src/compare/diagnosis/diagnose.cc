#include "compare/diagnosis/diagnose.h"

#include "compare/diagnosis/patterns.h"

namespace tolera::diagnosis {

Diagnosis diagnose(const Suspect& suspect) {
  std::vector<Pattern> patterns;
  add_permutation(suspect, patterns);
  if (suspect.report.first.empty()) return {.patterns = std::move(patterns)};

  Findings findings = take_second_look(suspect);
  add_mismatch_patterns(suspect, findings, patterns);
  add_shift(suspect, findings, patterns);
  add_value_patterns(suspect, patterns);
  findings.diagnosis.patterns = std::move(patterns);
  return std::move(findings.diagnosis);
}

}  // namespace tolera::diagnosis
