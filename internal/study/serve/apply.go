package serve

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/study/apply"
)

type applyRequest struct {
	Algorithm, Input, Variant, Device string
	Settings                          []string
	Seed                              uint64
	Memory                            string
	Held                              []arrays
}

// arrays is one array or, with an algorithm and a signature, the outputs of a call.
type arrays struct {
	Algorithm string               `json:"algorithm"`
	Signature algorithms.Signature `json:"signature"`
	Places    []place              `json:"places"`
}

// apply puts the outputs into the shared memory, after the bytes that are used.
func (s *server) apply(r *applyRequest, used int) (any, error) {
	request := apply.Request{Algorithm: r.Algorithm, Input: r.Input, Variant: r.Variant, Device: cmp.Or(r.Device, "auto"), Settings: r.Settings, Key: r.Seed}
	if r.Memory != "" {
		if err := request.Memory.Set(r.Memory); err != nil {
			return nil, fmt.Errorf("memory: %w", err)
		}
	}
	for _, given := range r.Held {
		if len(given.Places) != max(len(given.Signature.Arrays), 1) {
			return nil, errors.New("the arrays do not match their signature")
		}
		held := apply.Held{Algorithm: given.Algorithm, Signature: given.Signature}
		for _, p := range given.Places {
			a, err := s.memory.view(p)
			if err != nil {
				return nil, err
			}
			held.Arrays = append(held.Arrays, a)
		}
		request.Held = append(request.Held, held)
	}
	algorithm, result, err := s.warm.Run(request, s.warn)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	outputs := arrays{Algorithm: algorithm, Signature: result.Signature}
	for _, value := range result.Values {
		offset := (used + alignment - 1) / alignment * alignment
		outputs.Places, used = append(outputs.Places, place{value.Layout, offset}), offset+value.Bytes()
	}
	if err := s.memory.Reserve(used); err != nil {
		return nil, machine.Failure(err)
	}
	for i, value := range result.Values {
		output, err := s.memory.view(outputs.Places[i])
		if err == nil {
			err = value.CopyTo(output)
		}
		if err != nil {
			return nil, machine.Failure(err)
		}
	}
	return outputs, nil
}
