package figure

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"sync"

	"github.com/klauspost/compress/zlib"
)

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, 4) // the level is valid
	return w
}}

// encodePNG writes an opaque image that is paletted or RGBA, and repeats its last column up to a width. It is several
// times as fast as image/png, which tries five filters on each row and sets up a compressor for each image.
func encodePNG(img image.Image, width int) []byte {
	const rgbType, palettedType, noFilter, upFilter = 2, 3, 0, 2
	size := img.Bounds().Size()
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(width)), uint32(size.Y))
	file := []byte("\x89PNG\r\n\x1a\n")
	var data bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&data)
	// A row is its filter's number, and then its pixels.
	write := func(row []byte, pixel int) {
		for i := 1 + size.X*pixel; i < len(row); i++ {
			row[i] = row[i-pixel]
		}
		_, _ = compressor.Write(row) // a Buffer never fails
	}
	if paletted, is := img.(*image.Paletted); is {
		var palette []byte
		for _, entry := range paletted.Palette {
			c := color.RGBAModel.Convert(entry).(color.RGBA)
			palette = append(palette, c.R, c.G, c.B)
		}
		file = appendChunk(appendChunk(file, "IHDR", append(header, 8, palettedType, 0, 0, 0)), "PLTE", palette)
		row := append([]byte{noFilter}, make([]byte, width)...)
		for y := range size.Y {
			copy(row[1:], paletted.Pix[y*paletted.Stride:][:size.X])
			write(row, 1)
		}
	} else {
		rgba := img.(*image.RGBA)
		file = appendChunk(file, "IHDR", append(header, 8, rgbType, 0, 0, 0))
		row, above := append([]byte{upFilter}, make([]byte, 3*width)...), make([]byte, 4*size.X)
		for y := range size.Y {
			pixels := rgba.Pix[y*rgba.Stride:][:4*size.X]
			for x := range size.X {
				to, here, up := row[1+3*x:][:3], pixels[4*x:][:3], above[4*x:][:3]
				to[0], to[1], to[2] = here[0]-up[0], here[1]-up[1], here[2]-up[2]
			}
			write(row, 3)
			above = pixels
		}
	}
	_ = compressor.Close()
	return appendChunk(appendChunk(file, "IDAT", data.Bytes()), "IEND", nil)
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
