package metrics

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/warp"
	"github.com/clexp/clexp/array"
)

// view is a list of keypoints, with the warps that lie between their picture and the dataset's.
type view struct {
	keypoints *Node
	picture   array.Layout
	// toScene leads back through the warps, the nearest first, and fromScene the other way.
	toScene, fromScene []warp.Matrix
}

func newView(keypoints *Node) (view, error) {
	v := view{keypoints: keypoints, picture: keypoints.Input.Signature.Arrays[0].Layout}
	for node := keypoints.Input; node != nil; node = node.Input {
		if node.Algorithm != "warp" {
			continue
		}
		if warped := node.Signature.Arrays[0].Layout; !slices.Equal(warped.Shape, v.picture.Shape) {
			return v, shapeChanged(warped, v.picture)
		}
		var attributes warp.Attributes
		if err := json.Unmarshal(node.Signature.Attributes, &attributes); err != nil {
			return v, fmt.Errorf("the matrix of the warp: %w", err)
		}
		inverse, ok := attributes.Matrix.Inverse()
		if !ok {
			return v, errors.New("a warp flattens the picture, so no point can be followed through it; give it an invertible matrix")
		}
		v.toScene, v.fromScene = append(v.toScene, attributes.Matrix), slices.Insert(v.fromScene, 0, inverse)
	}
	return v, nil
}

func shapeChanged(a, b array.Layout) error {
	return fmt.Errorf("it follows points between pictures of one shape, but meets %v and %v; keep the shape in every step", a, b)
}

// place is where a keypoint lies, and whether every picture on its way there showed it.
type place struct {
	x, y, plane float64
	shown       bool
}

func (p place) distance(q place) float64 { return math.Hypot(p.x-q.x, p.y-q.y) }

func (v view) follow(p place, maps []warp.Matrix) place {
	sides := v.picture.Shape[v.picture.Rank()-2:]
	for _, m := range maps {
		p.x, p.y = m.Source(p.x, p.y)
		p.shown = p.shown && p.x >= -0.5 && p.x <= float64(sides[1])-0.5 && p.y >= -0.5 && p.y <= float64(sides[0])-0.5
	}
	return p
}

// viewPair is two views of one scene.
type viewPair [2]view

func newViewPair(a, b *Node) (views viewPair, err error) {
	for i, node := range []*Node{a, b} {
		if views[i], err = newView(node); err != nil {
			return views, err
		}
	}
	if !slices.Equal(views[0].picture.Shape, views[1].picture.Shape) {
		return views, shapeChanged(views[0].picture, views[1].picture)
	}
	return views, nil
}

// places gives both lists of keypoints in the pixels of the picture that was warped more often.
func (views viewPair) places() (lists [2][]place, err error) {
	for i, v := range views {
		other := views[1-i]
		moves := len(v.toScene) < len(other.toScene) || len(v.toScene) == len(other.toScene) && i == 1
		keypoints, err := v.keypoints.loadKind(algorithms.Keypoints)
		if err != nil {
			return lists, err
		}
		for row := range slices.Chunk(keypoints.Float64s(), keypoints.Shape[1]) {
			p := place{x: row[0], y: row[1], shown: true}
			if v.picture.Rank() > 2 {
				p.plane = row[len(row)-1]
			}
			across := other.follow(v.follow(p, v.toScene), other.fromScene)
			if p.shown = across.shown; moves {
				p = across
			}
			lists[i] = append(lists[i], p)
		}
	}
	return lists, nil
}
