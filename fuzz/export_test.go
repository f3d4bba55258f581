package fuzz

import (
	"context"

	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
)

// Contents are the plans and the programs that a worker makes of the job.
func (job Job) Contents(ctx context.Context, s *subject.Subject) ([]oracle.Plan, []oracle.Program, error) {
	round, err := roundOf(ctx, s, job.Recipe)
	programs, _ := job.programs(round.Config)
	return round.Plans, programs, err
}
