//! The two puzzles, through the public game traits.

mod both;
mod centrosymmetric_answers;
mod centrosymmetric_cases;
mod centrosymmetric_solver;
mod mutants;
mod puzzle;
mod reference;
mod samples;
mod takuzu_answers;
mod takuzu_cases;
mod takuzu_oracle;
mod takuzu_solver;
mod takuzu_suites;
