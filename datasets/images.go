package datasets

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets/internal/pixels"
	"github.com/clexp/clexp/internal/base/parallel"
)

// codec is an image format that the standard library decodes.
type codec struct {
	name   string
	decode func(io.Reader) (image.Image, error)
	// ending is the last bytes of a whole file.
	ending string
}

var (
	pngCodec  = codec{"PNG", png.Decode, "IEND\xae\x42\x60\x82"}
	jpegCodec = codec{"JPEG", jpeg.Decode, "\xff\xd9"}
)

func fromStart(file *io.SectionReader) *bufio.Reader {
	return bufio.NewReader(io.NewSectionReader(file, 0, file.Size()))
}

var errNoAlpha = algorithms.ParamErrorf("color", `the file has no alpha channel; remove color`)

func inspectPNG(file *io.SectionReader, options algorithms.Params) (content, error) {
	config, err := png.DecodeConfig(fromStart(file))
	if err != nil {
		return content{}, pngCodec.explain(err)
	}
	if err := checkPNGChunks(file); err != nil {
		return content{}, err
	}
	// The decoder reports grey with alpha as colour, and hides the depth; both are in the first chunk.
	const depthOffset, hasPalette, hasColor, hasAlpha = 24, 1, 2, 4
	var fields [2]byte
	if _, err := file.ReadAt(fields[:], depthOffset); err != nil {
		return content{}, err
	}
	depth, isColor := fields[0], fields[1]&hasColor != 0
	isClear := fields[1]&hasAlpha != 0 || pngChunk(file, "tRNS") != nil
	isAlpha := isClear && options.Choice("color") == "alpha"
	dtype := array.Uint8
	if depth == 16 {
		dtype = array.Uint16
	} else if depth == 1 && !isColor {
		dtype = array.Bool
	}
	format := pngCodec
	isIndex := fields[1]&hasPalette != 0 && options.Choice("color") == "index"
	if isAlpha {
		format.decode = decodeAlpha
	} else if isIndex {
		format.decode = decodeIndices
	}
	c, err := format.content(file, config, dtype, isColor && !isAlpha && !isIndex, maxDeflateRatio*8/float64(depth))
	c.isIndex, c.hasPalette = isIndex, fields[1]&hasPalette != 0
	if err != nil || options.Choice("color") == "none" {
		return c, err
	}
	if c.isAlpha = isAlpha; isClear && !isAlpha && !isIndex {
		c.check = func() error { return checkHasColors(file) }
	}
	return c.upright(exifOrientation(pngChunk(file, "eXIf"))), nil
}

// checkPNGChunks refuses an animation, of which the decoder would give one frame, and a wrong
// checksum outside the pixels, which it would take for damage to them.
func checkPNGChunks(file *io.SectionReader) error {
	const isOptional = 0x20 // in the first letter of a name
	for offset := int64(8); ; {
		head := bytesAt(file, offset, 12)
		if head == nil || string(head[4:8]) == "IEND" {
			return nil
		}
		length := int64(binary.BigEndian.Uint32(head))
		if frames := binary.BigEndian.Uint32(head[8:]); string(head[4:8]) == "acTL" && frames > 1 {
			return fmt.Errorf("it is an animated PNG of %d frames; save them as a TIFF stack, or as a PNG each", frames)
		}
		if head[4]&isOptional != 0 {
			if chunk := bytesAt(file, offset+4, length+8); chunk != nil && crc32.ChecksumIEEE(chunk[:length+4]) != binary.BigEndian.Uint32(chunk[length+4:]) {
				return fmt.Errorf("its optional chunk %q has a wrong checksum, which most viewers ignore and this reader cannot; open it in an image editor and save it again", head[4:8])
			}
		}
		offset += 12 + length
	}
}

// decodeIndices gives the indices of a PNG with a palette as a grey image.
func decodeIndices(r io.Reader) (image.Image, error) {
	img, err := png.Decode(r)
	if p, ok := img.(*image.Paletted); ok {
		return &image.Gray{Pix: p.Pix, Stride: p.Stride, Rect: p.Rect}, err
	}
	return img, err
}

// decodeAlpha gives a PNG's alpha channel as a grey image.
func decodeAlpha(r io.Reader) (image.Image, error) {
	img, err := png.Decode(r)
	if err != nil {
		return nil, err
	}
	alpha := image.NewAlpha16(img.Bounds())
	draw.Draw(alpha, alpha.Rect, img, image.Point{}, draw.Src)
	return alpha, nil
}

// checkHasColors refuses a PNG that would be flat without its alpha channel.
func checkHasColors(file *io.SectionReader) error {
	img, err := png.Decode(fromStart(file))
	if err != nil {
		return pngCodec.explain(err)
	}
	at, withAlpha, alphaVaries := pixels.Reader(img), img.(image.RGBA64Image), false
	firstColor, firstAlpha := at(0, 0), withAlpha.RGBA64At(0, 0).A
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if at(x, y) != firstColor {
				return nil
			}
			alphaVaries = alphaVaries || withAlpha.RGBA64At(x, y).A != firstAlpha
		}
	}
	if alphaVaries {
		return errors.New(`it has one colour, and is drawn only in its alpha channel; set color = "alpha" to read that`)
	}
	return nil
}

// content describes an image, unless it has more pixels than a file of its size can hold.
func (c codec) content(file *io.SectionReader, config image.Config, dtype array.DType, isColor bool, pixelsPerByte float64) (content, error) {
	layout := array.Layout{DType: dtype, Shape: []int{config.Height, config.Width}}
	if isColor {
		layout.Shape = []int{3, config.Height, config.Width}
	}
	if pixels := float64(config.Width) * float64(config.Height); pixels == 0 || pixels > float64(file.Size())*pixelsPerByte {
		return content{}, damaged(c.name, fmt.Errorf("%d bytes cannot hold %v", file.Size(), layout))
	}
	if err := layout.CheckHeld(); err != nil {
		return content{}, err
	}
	read := func() (*array.Array, error) {
		img, err := c.decode(fromStart(file))
		if err != nil {
			return nil, c.explain(err)
		}
		return planesOf(img, layout)
	}
	ending := make([]byte, len(c.ending))
	if _, err := file.ReadAt(ending, file.Size()-int64(len(ending))); err != nil || string(ending) != c.ending {
		// It is cut, or has a trailer as some cameras add. Only decoding tells which.
		if _, err := read(); err != nil {
			return content{}, err
		}
	}
	return content{layout: layout, isImage: true, color: isColor, read: atOnce(read), isAtOnce: true}, nil
}

func (c codec) explain(err error) error {
	if _, ok := errors.AsType[jpeg.UnsupportedError](err); ok {
		return fmt.Errorf("%w; save it as PNG or TIFF", err)
	}
	return damaged(c.name, err)
}

// planesOf copies out an image's one or three planes, without its alpha.
func planesOf(img image.Image, layout array.Layout) (*array.Array, error) {
	out, err := array.New(layout)
	if err != nil {
		return nil, err
	}
	width, count, at := img.Bounds().Dx(), planeLen(layout), pixels.Reader(img)
	planes := out.Len() / count
	parallel.Blocks(count, blockSize, func(start, end int) {
		for i := start; i < end; i++ {
			rgb := at(i%width, i/width)
			for plane, v := range rgb[:planes] {
				switch j := plane*count + i; out.DType {
				case array.Uint16:
					out.Data[2*j], out.Data[2*j+1] = byte(v), byte(v>>8)
				case array.Bool:
					out.Data[j] = byte(v >> 15)
				default:
					out.Data[j] = byte(v >> 8)
				}
			}
		}
	})
	return out, nil
}
