// Package register finds the translation between images to a fraction of a pixel, and undoes it.
//
// It correlates the images' Laplacians twice: binned and under one window for the whole image, and then under windows
// that follow the content, so that edges which do not wrap pull the estimate nowhere.
package register

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/border"
	"github.com/clexp/clexp/internal/declare"
)

// Options set a registration. The zero value of each field stands for its default.
type Options struct {
	// To describes the fixed images: one frame, or one for each. By default it is the input's first frame.
	To algorithms.Slot
	// Upsample is the number of steps into which a pixel is cut, by default 20.
	Upsample int
	// Rank is the number of last axes that make an image: 2, the default, or 3.
	Rank int
	// Mode is what moves in at the edges, as in scipy.ndimage: by default "nearest".
	Mode string
	// Axes may say that one of the input's axes holds channels, which then move together.
	Axes []algorithms.Axis
}

var params declare.Params[Options] = func(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "upsample", Var: &o.Upsample, Default: 20, Range: algorithms.Between(1, 1000), Help: "shifts are found to one part in this many of a pixel"},
		{Name: "rank", Var: &o.Rank, Default: 2, Range: algorithms.Between(2, 3), Help: "the number of last axes that make an image"},
		{Name: "mode", Var: &o.Mode, Default: "nearest", Choices: border.Names, Help: "what moves in at the edges, as in scipy.ndimage; the constant is 0"},
	}
}

// Algorithms declares register.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{declare.Algorithm[Options]{
		Name:    "register",
		Summary: "Find each frame's shift from a fixed image to a fraction of a pixel, and undo it",
		Params: func(o *Options) []declare.Param {
			return append([]declare.Param{{Name: "to", Var: &o.To, Help: "the fixed image, or one for each frame; by default the first frame"}}, params(o)...)
		},
		Outputs: []algorithms.Output{
			{Name: "out", Help: "the frames, moved onto the fixed image by cubic interpolation"},
			{Name: "shifts", Help: "a row for each frame: how far it was moved along each axis, in pixels"},
		},
		Describe:          describe,
		Reach:             reach,
		Variants:          []declare.Variant[Options]{{Name: "device", Help: "two rounds of correlation by FFT, a batch of frames at a time", Revision: 1, Prepare: prepare}},
		ReferenceRevision: 1,
		Reference: func(call algorithms.Call, o Options, host declare.Host) ([]*array.Array, error) {
			p, _ := problemOf(call, o) // describe has accepted the call
			return p.reference(host.Input[0], fixedOf(host))
		},
	}.Build()}
}

func fixedOf[A any](operands algorithms.Operands[A]) A {
	if to := operands.Params["to"]; to != nil {
		return to[0]
	}
	return operands.Input[0]
}

func problemOf(call algorithms.Call, o Options) (problem, error) {
	o.Axes = call.Slot().Axes
	return newProblem(call.Layout(), o)
}

func describe(call algorithms.Call, o Options) (algorithms.Description, error) {
	p, err := problemOf(call, o)
	if err != nil {
		return algorithms.Description{}, err
	}
	in, points := call.Slot(), float64(p.fine.box.Len())
	d := call.Out(p.out(), int64(8*float64(p.moving.count)*points*math.Log2(points)))
	d.Outputs = append(d.Outputs, algorithms.Slot{Name: "shifts", Layout: p.shifts(), Meaning: algorithms.Meaning{
		Kind: algorithms.Table, Columns: []string{"shift_z", "shift_y", "shift_x"}[3-p.Rank:], Units: slices.Repeat([]string{"px"}, p.Rank),
	}})
	d.Bytes += int64(2 * in.Bytes())           // each round of correlation reads the frames
	declare.NeedSpread(&d, in, 1, 1e-12, 1e12) // spectra are squared
	if p.moving.count == 1 && !p.hasTo() {
		d.Warnings = []string{"the input is one frame, which is registered onto itself; set to"}
	}
	return d, in.CheckMixing(algorithms.LastAxes(p.Rank, in.Rank()))
}

// reach cuts a first axis of frames, if each is moved onto one given image.
func reach(call algorithms.Call, o Options) []algorithms.Reach {
	p, _ := problemOf(call, o) // describe has accepted the call
	if !p.hasTo() || p.fixed.count > 1 || p.in.Rank() == p.Rank || p.moving.count != p.in.Shape[0] || call.Slot().Axis(0).Role == algorithms.Channel {
		return nil
	}
	return []algorithms.Reach{algorithms.Batch(1)}
}

func prepare(scope *clrt.Scope, call algorithms.Call, o Options) (declare.Run, error) {
	o.Axes = call.Slot().Axes
	plan, err := NewPlan(scope, call.Layout(), o)
	return func(d declare.Device) error { return plan.Run(d.Input[0], fixedOf(d), d.Outputs[0], d.Outputs[1]) }, err
}

// frames groups images that lie as [outer][channels][inner]. A frame is the channels at one place of the other two.
type frames struct{ count, channels, inner int }

func framesOf(s algorithms.Slot, rank int) frames {
	leading := s.Shape[:s.Rank()-rank]
	images := array.Layout{Shape: leading}.Len()
	for i, side := range leading {
		if s.Axis(i).Role == algorithms.Channel {
			return frames{images / side, side, array.Layout{Shape: leading[i+1:]}.Len()}
		}
	}
	return frames{images, 1, 1}
}

// image is the number of a frame's channel among the images.
func (f frames) image(frame, channel int) int {
	return (frame/f.inner*f.channels+channel)*f.inner + frame%f.inner
}

// argument is the kernels' Frames.
func (f frames) argument() [3]int32 {
	return [3]int32{int32(f.count), int32(f.channels), int32(f.inner)}
}

// problem is Options, checked against an input.
type problem struct {
	Options
	in            array.Layout
	mode          border.Mode
	moving, fixed frames
	// The first round is coarse, and the second fine.
	coarse, fine round
}

func newProblem(in array.Layout, o Options) (p problem, err error) {
	defaults := params.Defaults()
	o.Upsample, o.Rank = cmp.Or(o.Upsample, defaults.Upsample), cmp.Or(o.Rank, defaults.Rank)
	if o, err = params.Check(o); err != nil {
		return p, err
	}
	if in.Rank() < o.Rank || in.Len() == 0 || in.DType.IsComplex() {
		return p, fmt.Errorf("register needs real images with %d or more axes, not %v", o.Rank, in)
	}
	shape := in.Shape[in.Rank()-o.Rank:]
	p = problem{Options: o, in: in, mode: border.Mode(slices.Index(border.Names, o.Mode))}
	p.coarse, p.fine = roundsFor(shape, o.Upsample)
	if slices.Max(shape) > 1<<22 || p.fine.box.Len() > 1<<30 { // positions are exact in float32, and offsets in 32 bits
		return p, fmt.Errorf("register takes sides up to 2²² and images up to 2³⁰ samples, not %v", in)
	}
	p.moving = framesOf(algorithms.Slot{Layout: in, Meaning: algorithms.Meaning{Axes: o.Axes}}, o.Rank)
	p.fixed = frames{1, p.moving.channels, p.moving.inner}
	if !p.hasTo() {
		return p, in.Check()
	}
	to := o.To
	if to.DType.IsComplex() || to.Rank() < o.Rank || !slices.Equal(to.Shape[to.Rank()-o.Rank:], shape) {
		return p, algorithms.ParamErrorf("to", "it is %v, but must be real and end in the images' shape, %v; crop or pad it", to.Layout, shape)
	}
	if to.Axes == nil && to.Rank() <= len(o.Axes) { // an array that says nothing of its axes has the input's
		to.Axes = o.Axes[len(o.Axes)-to.Rank():]
	}
	if p.fixed = framesOf(to, o.Rank); p.fixed.count != 1 && p.fixed.count != p.moving.count {
		return p, algorithms.ParamErrorf("to", "it has %d frames and the input has %d; give one, or one for each", p.fixed.count, p.moving.count)
	}
	return p, in.Check()
}

func (p problem) hasTo() bool        { return p.To.Shape != nil }
func (p problem) dtype() array.DType { return p.in.DType.Real() }
func (p problem) out() array.Layout  { return p.in.As(p.dtype()) }
func (p problem) shifts() array.Layout {
	return array.Layout{DType: p.dtype(), Shape: []int{p.moving.count, p.Rank}}
}
