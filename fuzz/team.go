package fuzz

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Runner does one job at a time, as a Worker does.
type Runner interface {
	Run(context.Context, Job) (Outcome, error)
	Close()
}

// Team is a crew of runners on this machine.
type Team struct {
	Size int
	Hire func() Runner
}

// Work ends at the first error of a runner.
func (t Team) Work(ctx context.Context, jobs <-chan Job, deliveries chan<- Delivery) error {
	group, ctx := errgroup.WithContext(ctx)
	for range t.Size {
		group.Go(func() error {
			runner := t.Hire()
			defer runner.Close()
			for {
				select {
				case <-ctx.Done():
					return nil
				case job, more := <-jobs:
					if !more {
						return nil
					}
					outcome, err := runner.Run(ctx, job)
					if deliveries <- (Delivery{Outcome: outcome}); err != nil {
						return err
					}
				}
			}
		})
	}
	return group.Wait()
}
