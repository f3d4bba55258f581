// Package analysis says what can be known of a value without running the program: its bits, its range,
// whether it may be poison or undef, and what branches and assumes say of it. [Values] asks the questions;
// [Known] and [Range] are the two kinds of answer, with their transfer functions.
// The analyses of control flow and of memory are in the packages below.
package analysis
