package execute

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Execution is a job that is ready to run, as often as its caller likes. It must be closed.
type Execution struct {
	algorithms.Description
	// Transfer is the time that moving the operands took.
	Transfer time.Duration

	executor  *Executor
	job       Job
	variant   algorithms.Variant
	signature algorithms.Signature
	ran       bool // and the last run did not fail

	hostOperands algorithms.Operands[*array.Array]
	hostOutputs  []*array.Array
	elapsed      time.Duration // of the last run, if the variant tells it

	plan     *plan
	scope    *clrt.Scope // owns converted operands
	operands algorithms.Operands[*clrt.Array]
	supplied []*Value // nil for a Counted output
	outputs  []*clrt.Array
}

// Placement is where the variant runs.
func (x *Execution) Placement() algorithms.Placement { return x.variant.Placement() }

// fetch gathers the job's operands in the declared types, inline lists among them.
func fetch[A any](x *Execution, move func(*Value, array.DType) (A, error)) (operands algorithms.Operands[A], err error) {
	defer func(start time.Time) { x.Transfer = time.Since(start) }(time.Now())
	moveAll := func(values []*Value, dtype array.DType) (moved []A) {
		moved = make([]A, len(values))
		for i := 0; i < len(values) && err == nil; i++ {
			moved[i], err = move(values[i], dtype)
		}
		return moved
	}
	job := x.job
	operands.Key, operands.Params = job.Operands.Key, map[string][]A{}
	operands.Input, operands.Origin = moveAll(job.Operands.Input, job.Algorithm.Input.DType), job.Operands.Origin
	if found := job.Operands.Found; found != nil {
		operands.Found = moveAll([]*Value{found}, 0)[0]
	}
	for _, param := range job.Algorithm.ParamsFor(job.Call.Params) {
		values := job.Operands.Params[param.Name]
		if inline, ok := job.Call.Params[param.Name].(*array.Array); ok && param.Type == algorithms.Operand {
			values = OnHost(inline)
			defer x.adopt(values[0])
		}
		if values != nil {
			operands.Params[param.Name] = moveAll(values, param.DType)
		}
	}
	return operands, err
}

// adopt makes a value's device memory last as long as the execution, and no longer.
func (x *Execution) adopt(v *Value) {
	if v.device != nil {
		x.scope.Keep(v.device)
		v.Release()
	}
}

func (x *Execution) startOnHost() (err error) {
	x.hostOperands, err = fetch(x, func(v *Value, dtype array.DType) (*array.Array, error) {
		host, err := v.Host()
		if err != nil || dtype == 0 {
			return host, err
		}
		return host.Convert(dtype), nil
	})
	x.hostOperands.Elapsed = &x.elapsed
	return err
}

func (x *Execution) startOnDevice() (err error) {
	q := x.executor.Queue
	x.scope = q.NewScope()
	if x.operands, err = fetch(x, func(v *Value, dtype array.DType) (*clrt.Array, error) { return v.deviceAs(x.scope, dtype) }); err != nil {
		return err
	}
	if x.plan == nil {
		if x.plan, err = x.prepare(); err != nil {
			return err
		}
	}
	x.Warnings = slices.Concat(x.Warnings, x.plan.scope.Warnings())
	x.supplied, x.operands.Outputs = make([]*Value, len(x.Outputs)), make([]*clrt.Array, len(x.Outputs))
	for i, slot := range x.Outputs {
		if slot.IsCounted() {
			continue
		}
		if x.supplied[i], err = allocate(q, slot.Layout); err != nil {
			return err
		}
		x.operands.Outputs[i] = x.supplied[i].device
	}
	return nil
}

// Run computes the outputs on the host, or enqueues their computation on the device.
func (x *Execution) Run() (err error) {
	if x.plan == nil {
		x.hostOutputs, err = x.variant.Compute(x.job.Call, x.hostOperands)
	} else {
		before := x.scope.LiveBytes()
		x.outputs, err = x.plan.run(x.operands)
		x.plan.bytes += x.scope.LiveBytes() - before
	}
	x.ran = err == nil
	return err
}

// Time is Run, and waits for it. A host variant gives one span, by the host's clock.
func (x *Execution) Time() (clrt.Timeline, error) {
	if x.plan != nil {
		return x.scope.Profile(x.Run)
	}
	start := time.Now()
	err := x.Run()
	return clrt.Timeline{{Name: x.job.Variant, End: cmp.Or(x.elapsed, time.Since(start))}}, err
}

// TimesItself reports whether the last run of a host variant has told its own time.
func (x *Execution) TimesItself() bool { return x.elapsed > 0 }

// Knobs lists what the variant has declared of its schedule. Some declare more in their first run.
func (x *Execution) Knobs() []clrt.Knob {
	if x.plan == nil {
		return nil
	}
	return x.plan.scope.Knobs()
}

// Result hands the outputs of the last run to the caller, who releases them. They stay where they
// were computed. It ends the runs.
func (x *Execution) Result() (result *Result, err error) {
	values := OnHost(x.hostOutputs...)
	if x.plan != nil {
		if unused := x.plan.scope.UnusedOverrides(); len(unused) > 0 && !x.job.Hint {
			return nil, &UnknownKnobError{unused}
		}
		if values, err = x.takeOutputs(); err != nil {
			return nil, err
		}
	}
	if err := x.checkLayouts(values); err != nil {
		return nil, err
	}
	x.supplied = nil
	return NewResult(x.signature, values), nil
}

// takeOutputs copies the Counted outputs, which belong to the plan, into arrays of their own.
func (x *Execution) takeOutputs() (values []*Value, err error) {
	if len(x.outputs) != len(x.supplied) {
		return nil, x.miscount(len(x.outputs))
	}
	for i, output := range x.outputs {
		if v := x.supplied[i]; v != nil && v.device == output {
			continue
		} else if v != nil {
			return nil, fmt.Errorf("%s did not write %s into the array that it was given", x.job.Algorithm.Name, x.Outputs[i].Name)
		}
		if x.supplied[i], err = allocate(x.scope.Queue, output.Layout); err != nil {
			return nil, err
		}
		if err := x.scope.Copy(x.supplied[i].device, output); err != nil {
			return nil, err
		}
	}
	return x.supplied, nil
}

func (x *Execution) miscount(outputs int) error {
	return fmt.Errorf("%s gave %d outputs, but described %d", x.job.Algorithm.Name, outputs, len(x.Outputs))
}

func (x *Execution) checkLayouts(values []*Value) error {
	if len(values) != len(x.Outputs) {
		return x.miscount(len(values))
	}
	for i, slot := range x.Outputs {
		if slot.IsCounted() && values[i].Rank() > 0 {
			slot.Shape = append([]int{values[i].Shape[0]}, slot.Shape[1:]...)
		}
		if !values[i].Equal(slot.Layout) {
			return fmt.Errorf("%s gave %v as %s, but described %v", x.job.Algorithm.Name, values[i].Layout, slot.Name, slot.Layout)
		}
	}
	return nil
}

// Close frees all but what Result has handed over, and leaves a sound plan for later jobs.
func (x *Execution) Close() {
	for _, v := range x.supplied {
		if v != nil {
			v.Release()
		}
	}
	if x.scope != nil {
		x.scope.Release()
	}
	if x.plan != nil && x.ran && !x.variant.SingleUse {
		x.executor.keepPlan(x.plan)
	} else if x.plan != nil {
		x.plan.scope.Release()
	}
	x.supplied, x.scope, x.plan = nil, nil, nil
}
