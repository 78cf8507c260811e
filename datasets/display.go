package datasets

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets/internal/stored"
)

// shown gives the content after a step from the stored values to what a viewer shows.
func (c content) shown(layout array.Layout, step func(*array.Array) (*array.Array, error)) content {
	read, whole := c.read, stored.Whole(c.layout.Shape)
	c.layout, c.revision = layout, c.revision+1
	c.isAtOnce = true
	c.read = atOnce(func() (*array.Array, error) {
		a, err := read(whole)
		if err != nil {
			return nil, err
		}
		return step(a)
	})
	return c
}

// inverted swaps black and white in integers of which the lowest bits are used.
func (c content) inverted(bits int) content {
	read, mask := c.read, binary.LittleEndian.AppendUint64(nil, 1<<bits-1)[:c.layout.DType.Size()]
	c.revision++
	c.read = func(part stored.Part) (*array.Array, error) {
		a, err := read(part)
		for i := 0; err == nil && i < len(a.Data); i++ {
			a.Data[i] ^= mask[i%len(mask)]
		}
		return a, err
	}
	return c
}

// upright turns and mirrors the last two axes as a TIFF or Exif orientation, from 1 to 8, says.
func (c content) upright(orientation int) content {
	if orientation < 2 || orientation > 8 {
		return c
	}
	rank, size := c.layout.Rank(), c.layout.DType.Size()
	height, width := c.layout.Shape[rank-2], c.layout.Shape[rank-1]
	// The stored pixel at the top left, and the steps to the one below it and the one on its right.
	first, down, right := 0, width, 1
	if slices.Contains([]int{3, 4, 6, 7}, orientation) {
		first, down = (height-1)*width, -width
	}
	if slices.Contains([]int{2, 3, 7, 8}, orientation) {
		first, right = first+width-1, -1
	}
	layout := array.Layout{DType: c.layout.DType, Shape: slices.Clone(c.layout.Shape)}
	if orientation >= 5 {
		down, right, height, width = right, down, width, height
		slices.Reverse(layout.Shape[rank-2:])
	}
	return c.shown(layout, func(a *array.Array) (*array.Array, error) {
		out, err := array.New(layout)
		if err != nil {
			return nil, err
		}
		for row := range out.Len() / width {
			from := row/height*height*width + first + row%height*down
			for x := range width {
				copy(out.Data[(row*width+x)*size:][:size], a.Data[(from+x*right)*size:])
			}
		}
		return out, nil
	})
}

// jpegExif finds the Exif data among the segments before a JPEG's pixels. It is nil if there is none.
func jpegExif(file *io.SectionReader) []byte {
	const app1, startOfScan, name = 0xe1, 0xda, "Exif\x00\x00"
	for offset := int64(2); ; {
		head := bytesAt(file, offset, 4+int64(len(name)))
		if head == nil || head[0] != 0xff || head[1] == startOfScan {
			return nil
		}
		length := int64(binary.BigEndian.Uint16(head[2:]))
		if head[1] == app1 && string(head[4:]) == name {
			return bytesAt(file, offset+int64(len(head)), length+2-int64(len(head)))
		}
		offset += 2 + length
	}
}

// pngChunk finds a chunk before a PNG's pixels. It is nil if there is none.
func pngChunk(file *io.SectionReader, name string) []byte {
	for offset := int64(8); ; {
		head := bytesAt(file, offset, 8)
		if head == nil || string(head[4:]) == "IDAT" {
			return nil
		}
		length := int64(binary.BigEndian.Uint32(head))
		if string(head[4:]) == name {
			return bytesAt(file, offset+8, length)
		}
		offset += 12 + length
	}
}

// bytesAt is nil unless all the bytes are there.
func bytesAt(file *io.SectionReader, offset, count int64) []byte {
	if count < 0 || offset+count > file.Size() {
		return nil
	}
	data := make([]byte, count)
	if _, err := file.ReadAt(data, offset); err != nil {
		return nil
	}
	return data
}

// exifOrientation is 0 where the data has none or is damaged, which viewers ignore too.
func exifOrientation(exif []byte) int {
	const tag, entrySize = 274, 12
	if len(exif) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.LittleEndian
	if exif[0] == 'M' {
		order = binary.BigEndian
	}
	directory := exif[min(int64(order.Uint32(exif[4:])), int64(len(exif)-2)):]
	entries := directory[2:]
	for range min(int(order.Uint16(directory)), len(entries)/entrySize) {
		if order.Uint16(entries) == tag {
			return int(order.Uint16(entries[8:]))
		}
		entries = entries[entrySize:]
	}
	return 0
}
