// Package execute runs one call of one variant, on the host or on a device. Everything that runs an
// algorithm goes through it: studies, `exp apply`, tuning and the tests.
package execute

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/reduce"
)

// Job is a call with its data.
type Job struct {
	Algorithm *algorithms.Algorithm
	Variant   string
	Call      algorithms.Call
	// Operands has no Outputs: the executor supplies them.
	Operands algorithms.Operands[*Value]
	// Schedule overrides knobs. One that has no effect is an *UnknownKnobError.
	Schedule map[string]int
	// Hint says that Schedule was tuned for a similar call, and yields to the default where it does not fit.
	Hint bool
}

// UnknownKnobError names the knobs of a schedule that the variant lacks, or has without that value.
type UnknownKnobError struct{ Names []string }

func (e *UnknownKnobError) Error() string {
	return "the variant has no such knob, or no such value for it: " + strings.Join(e.Names, ", ")
}

// Executor runs jobs one at a time, and keeps recent plans for later jobs with an equal call.
type Executor struct {
	// Queue is nil where only host variants can run.
	Queue *clrt.Queue
	// PlanBytes is the most device memory that idle plans may hold.
	PlanBytes int

	idle []*plan // the least recently used first
}

const maxIdlePlans = 64

// plan is a prepared variant, with the job that it was prepared for, less the operands.
type plan struct {
	job         Job
	description algorithms.Description
	signature   algorithms.Signature
	scope       *clrt.Scope
	run         algorithms.Runner
	bytes       int
}

func (p *plan) serves(job Job) bool {
	return p.job.Algorithm == job.Algorithm && p.job.Variant == job.Variant && maps.Equal(p.job.Schedule, job.Schedule) &&
		reflect.DeepEqual(p.job.Call, job.Call)
}

// takeIdle is nil if no idle plan serves the job.
func (e *Executor) takeIdle(job Job) (p *plan) {
	if i := slices.IndexFunc(e.idle, func(p *plan) bool { return p.serves(job) }); i >= 0 {
		p = e.idle[i]
		e.idle = slices.Delete(e.idle, i, i+1)
	}
	return p
}

func (x *Execution) prepare() (p *plan, err error) {
	e, job, variant := x.executor, x.job, x.variant
	job.Operands = algorithms.Operands[*Value]{}
	p = &plan{job: job, description: x.Description, signature: x.signature, scope: e.Queue.NewScope()}
	before := e.Queue.LiveBytes()
	p.scope.Override(job.Schedule)
	if p.run, err = variant.Prepare(p.scope, job.Call); job.Hint && len(job.Schedule) > 0 && errors.Is(err, errors.ErrUnsupported) {
		p.scope.Release()
		p.scope.Override(nil)
		p.run, err = variant.Prepare(p.scope, job.Call)
	}
	if err != nil {
		p.scope.Release()
		return nil, err
	}
	p.bytes = e.Queue.LiveBytes() - before
	return p, nil
}

func (e *Executor) keepPlan(p *plan) {
	e.idle = append(e.idle, p)
	bytes := 0
	for i, p := range slices.Backward(e.idle) {
		if bytes += p.bytes; bytes >= e.PlanBytes || len(e.idle)-i > maxIdlePlans {
			bytes -= p.bytes
			p.scope.Release()
			e.idle = slices.Delete(e.idle, i, i+1)
		}
	}
}

// Release frees the idle plans.
func (e *Executor) Release() {
	for _, p := range e.idle {
		p.scope.Release()
	}
	e.idle = nil
}

// Run does a job once. On a device the work is only enqueued.
func (e *Executor) Run(job Job) (*Result, error) {
	x, err := e.Start(job)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	if err := x.Run(); err != nil {
		return nil, err
	}
	return x.Result()
}

// Start checks a job, moves its operands to where the variant runs, and prepares it.
func (e *Executor) Start(job Job) (x *Execution, err error) {
	variant, known := job.Algorithm.Variant(job.Variant)
	if !known {
		return nil, fmt.Errorf("%s has no variant %s", job.Algorithm.Name, job.Variant)
	}
	x = &Execution{executor: e, job: job, variant: variant, plan: e.takeIdle(job)}
	if x.plan != nil {
		x.Description, x.signature = x.plan.description, x.plan.signature
	} else if x.Description, x.signature, err = job.Algorithm.Check(job.Call); err != nil {
		return nil, err
	}
	if job.Call.Whole == nil {
		if err := x.CheckValues(job.Extent); err != nil {
			x.Close()
			return nil, err
		}
	}
	if variant.Placement() == algorithms.OnHost {
		err = x.startOnHost()
	} else if e.Queue == nil {
		err = clrt.Unsupported("%s needs an OpenCL device", job.Algorithm.Name)
	} else if err = x.startOnDevice(); errors.Is(err, errors.ErrUnsupported) && len(e.idle) > 0 {
		x.Close()
		e.Release() // their memory may be what was lacking
		err = x.startOnDevice()
	}
	if err != nil {
		x.Close()
		return nil, err
	}
	return x, nil
}

// Extent is that of a parameter, or of the input for the empty name.
func (j Job) Extent(param string) (least, greatest float64, err error) {
	if inline, ok := j.Call.Params[param].(*array.Array); ok {
		least, greatest = reduce.Extent(inline)
		return least, greatest, nil
	}
	extent, err := j.Operands.First(param).finiteExtent()
	return extent[0], extent[1], err
}
