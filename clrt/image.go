package clrt

import (
	"slices"
	"unsafe"

	"github.com/clexp/clexp/array"
)

// Image is a read-only image2d_t or image3d_t.
type Image struct {
	array.Layout
	mem    uintptr
	region [3]uintptr
}

// texels gives each type's channel order and channel type. Double precision has no image
// format, so it travels as 32-bit words: read it with read_imageui and as_double.
var texels = map[array.DType][2]uint32{
	array.Float32:    {0x10B0, 0x10DE}, // CL_R, CL_FLOAT
	array.Complex64:  {0x10B2, 0x10DE}, // CL_RG, CL_FLOAT
	array.Float64:    {0x10B2, 0x10DC}, // CL_RG, CL_UNSIGNED_INT32
	array.Complex128: {0x10B5, 0x10DC}, // CL_RGBA, CL_UNSIGNED_INT32
}

// NewImage allocates an image for floating-point arrays of two or three axes. Where the device
// has no such image, the error matches errors.ErrUnsupported.
func (s *Scope) NewImage(layout array.Layout) (*Image, error) {
	const image2D, image3D, readOnly = 0x10F1, 0x10F2, 1 << 2
	kind, limits := uintptr(image2D), s.device.MaxImage2D[:]
	if layout.Rank() == 3 {
		kind, limits = image3D, s.device.MaxImage3D[:]
	}
	format, ok := texels[layout.DType]
	if !ok || layout.Rank() != len(limits) || slices.Contains(limits, 0) {
		return nil, Unsupported("%s has no images for %v", s.device.Name, layout)
	}
	image := &Image{Layout: layout, region: [3]uintptr{1, 1, 1}}
	for i, limit := range limits {
		side := layout.Shape[layout.Rank()-1-i]
		if side > limit {
			return nil, Unsupported("%v is too large for an image on %s, where that side is at most %d", layout, s.device.Name, limit)
		}
		image.region[i] = uintptr(side)
	}
	description := [9]uintptr{kind, image.region[0], image.region[1], image.region[2]} // cl_image_desc
	var err error
	image.mem, err = s.api.create(clCreateImage, s.context, readOnly, uintptr(unsafe.Pointer(&format)), uintptr(unsafe.Pointer(&description)), 0)
	if err != nil {
		return nil, Unsupported("%s has no image for %v: %v", s.device.Name, layout, err)
	}
	s.cleanUps = append(s.cleanUps, func() { s.api.release(clReleaseMemObject, image.mem) })
	return image, nil
}

// CopyToImage enqueues a copy of an array into an image of the same layout.
func (q *Queue) CopyToImage(dst *Image, src *Array) error {
	if err := src.Expect("image's source", dst.Layout); err != nil {
		return err
	}
	mem, offset := src.buffer.mem, uintptr(0)
	if fence := src.buffer.fence; fence != nil {
		mem, offset = fence.whole, fenceBytes // PoCL 3 crashes on a sub-buffer here
	}
	var origin [3]uintptr
	return q.api.call(clEnqueueCopyBufferToImage, q.id, mem, dst.mem, offset,
		uintptr(unsafe.Pointer(&origin)), uintptr(unsafe.Pointer(&dst.region)), 0, 0, q.nextEvent("copy to image"))
}
