package run

import (
	"cmp"
	"maps"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/spec"
)

// stamper describes nodes as a results folder does, with digests of all that they depend on.
type stamper struct {
	spec    *spec.Spec
	build   store.Build
	files   map[string]store.Input
	origins map[*plan.Node]origin
	// named is files by their paths from the spec.
	named map[string]string
	// onlySwept is as in Options.
	onlySwept bool
}

// newStamper hashes these items' files at once, and any others when they are needed.
func newStamper(s *spec.Spec, items []*plan.Node) (*stamper, error) {
	build, err := machine.Build()
	if err != nil {
		return nil, err
	}
	made := &stamper{s, build, map[string]store.Input{}, map[*plan.Node]origin{}, map[string]string{}, false}
	return made, made.hashFiles(items)
}

// The folder keeps a few small items of each dataset, so that a report can show them.
const (
	itemCopies    = 8
	itemCopyBytes = 16 << 20
)

// manifest describes the build, the spec and the items. The caller adds the cases.
func (s *stamper) manifest(p *plan.Plan) (*store.Manifest, error) {
	manifest := &store.Manifest{Format: store.Format, Build: s.build, Spec: s.spec.Summary(), Items: []store.Item{}, Files: s.named}
	manifest.Commit = store.CommitOf(s.spec.Source)
	manifest.Spec.GitCommit = manifest.Commit.String()
	shown := map[*plan.Node]bool{}
	for _, n := range p.Cases {
		shown[n.Item] = shown[n.Item] || n.Step.Save
		if n.Against != nil && n.Step.Save {
			shown[n.Against.Node] = true
		}
	}
	if err := s.hashFiles(p.Items); err != nil {
		return nil, err
	}
	copies := map[string]int{}
	for _, n := range p.Items {
		files, err := s.fileHashes(n)
		if err != nil {
			return nil, err
		}
		item := store.Item{
			ID: n.ID, Dataset: n.Name, Name: n.ItemName, Layout: n.Source.Layout, Meaning: n.Source.Meaning, Color: n.Source.Slot().IsColor(),
			Label: n.Label(), Seed: n.Seed, Key: n.Key, Columns: n.Columns, Files: files,
		}
		for _, wildcard := range n.Source.Wildcards {
			item.Wildcards = append(item.Wildcards, wildcard.Name)
		}
		if shown[n] && copies[n.Name] < itemCopies && item.Bytes() <= itemCopyBytes {
			copies[n.Name]++
			item.Path = s.copyPath(n, files)
		}
		manifest.Items = append(manifest.Items, item)
	}
	return manifest, nil
}

// hashFiles hashes, on every core, those of the items' files that have no hash yet.
func (s *stamper) hashFiles(items []*plan.Node) error {
	var paths []string
	for _, n := range items {
		for _, path := range n.Source.Paths {
			if _, listed := s.files[path]; !listed {
				s.files[path], paths = store.Input{}, append(paths, path)
			}
		}
	}
	sums := make([]store.Input, len(paths))
	failures := parallel.Map(len(paths), 1, func(i, _ int) (err error) {
		sums[i], err = store.HashInput(paths[i])
		return err
	})
	for i, path := range paths {
		s.files[path] = sums[i]
	}
	return cmp.Or(failures...)
}

func (s *stamper) fileHashes(n *plan.Node) (map[string]string, error) {
	if err := s.hashFiles([]*plan.Node{n}); err != nil {
		return nil, err
	}
	hashes := map[string]string{}
	for _, path := range n.Source.Paths {
		hashes[s.spec.Source.NameOf(path)] = s.files[path].SHA256
	}
	maps.Copy(s.named, hashes)
	return hashes, nil
}

// cases describes a plan's cases on a device, in the plan's order.
func (s *stamper) cases(p *plan.Plan, device store.Environment) ([]store.Case, error) {
	cases, columns := make([]store.Case, len(p.Cases)), p.Columns(s.onlySwept)
	common := store.Stamps{Build: s.build.SHA256[:16]}
	if !s.spec.Timing.IsOff() {
		common.Timing = store.Digest(s.spec.Timing)
	}
	if device.OpenCL != nil {
		common.Driver = device.OpenCL.Driver
	}
	for i, n := range p.Cases {
		variant, _ := n.Step.Algorithm.Variant(n.Variant)
		c := store.Case{
			ID: n.ID, Step: n.Name, Algorithm: n.Step.Algorithm.Name, Variant: n.Variant, Seed: n.Seed, Key: n.Key,
			Placement: variant.Placement(), Revision: variant.Revision,
			Device: device.Name, Params: n.Params, Columns: columns.Of(n), Input: storedLink(n.Input), Against: storedLink(n.Against),
			Operands: map[string]store.Link{}, Stamps: common,
		}
		if n.Item != nil {
			c.Dataset, c.Item = n.Item.ItemName, n.Item.ID
		}
		for name, link := range n.Operands {
			c.Operands[name] = *storedLink(&link)
		}
		from, err := s.origin(n)
		if err != nil {
			return nil, err
		}
		c.Stamps.Kernels, c.Stamps.Inputs, c.Stamps.Revisions, c.Stamps.Reading = n.Step.KernelDigest, from.inputs, from.revisions, from.reading
		if c.Stamps.Metrics, err = s.metricStamps(n); err != nil {
			return nil, err
		}
		cases[i] = c
	}
	return cases, nil
}

func (s *stamper) metricStamps(n *plan.Node) (stamps map[string]string, err error) {
	against := origin{inputs: n.Step.Against}
	if n.Against != nil {
		if against, err = s.origin(n.Against.Node); err != nil {
			return nil, err
		}
	} else if n.Step.Against == algorithms.ReferenceVariant {
		against.revisions = revisionStamp(n.Step.Algorithm.ReferenceRevision)
	}
	stamps = map[string]string{}
	for _, metric := range n.Step.Metrics {
		var parts []any
		if metric.NeedsAgainst {
			parts = append(parts, storedLink(n.Against), against.inputs+against.revisions+against.reading)
		}
		if metric.NeedsRange {
			parts = append(parts, n.DataRange())
		}
		if metric.PairsObjects {
			parts = append(parts, n.Step.MatchIoU)
		}
		if metric.Revision > 0 {
			parts = append(parts, revisionStamp(metric.Revision))
		}
		if metric.Digest != "" {
			parts = append(parts, metric.Digest)
		}
		stamps[metric.Name] = store.Digest(parts...)
	}
	return stamps, nil
}

func storedLink(link *plan.Link) *store.Link {
	if link == nil {
		return nil
	}
	return &store.Link{ID: link.Node.ID, Output: link.Output}
}
