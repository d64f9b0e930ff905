package mixes

import (
	"bytes"
	"encoding/binary"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/klauspost/compress/zstd"

	"github.com/rankfold/rankfold/test/sample"
)

// Numbers from Arrow's Schema.fbs and Message.fbs, which also give each field of a table its slot.
const (
	arrowVersion5 = 4
	arrowString   = 5
	arrowSchema   = 1
	arrowBatch    = 3
	arrowZstd     = 1

	arrowContinuation = "\xff\xff\xff\xff"
)

type offset = flatbuffers.UOffsetT

// writeArrowStream writes plain batches, as Hugging Face's datasets does.
func writeArrowStream(file *bytes.Buffer, pages []sample.Page) error {
	writeArrowMessages(file, pages, nil)
	return nil
}

// writeArrowFile writes compressed batches and a footer, as Feather has.
func writeArrowFile(file *bytes.Buffer, pages []sample.Page) error {
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	file.WriteString("ARROW1\x00\x00")
	blocks := writeArrowMessages(file, pages, packer)
	b := flatbuffers.NewBuilder(0)
	schema, batches := buildSchema(b), buildStructs(b, blocks, 3)
	b.StartObject(4)
	b.PrependInt16Slot(0, arrowVersion5, 0)
	b.PrependUOffsetTSlot(1, schema, 0)
	b.PrependUOffsetTSlot(3, batches, 0)
	b.Finish(b.EndObject())
	file.Write(binary.LittleEndian.AppendUint32(b.FinishedBytes(), uint32(b.Offset())))
	file.WriteString("ARROW1")
	return nil
}

// writeArrowMessages returns the start of each batch, and the sizes of its header and body.
func writeArrowMessages(file *bytes.Buffer, pages []sample.Page, packer *zstd.Encoder) (blocks []int) {
	b := flatbuffers.NewBuilder(0)
	writeMessage(file, b, arrowSchema, buildSchema(b), nil)
	for batch := range slices.Chunk(pages, 400) {
		start := file.Len()
		header, body := buildBatch(b, batch, packer)
		writeMessage(file, b, arrowBatch, header, body)
		blocks = append(blocks, start, file.Len()-start-len(body), len(body))
	}
	file.WriteString(arrowContinuation + "\x00\x00\x00\x00")
	return blocks
}

func writeMessage(file *bytes.Buffer, b *flatbuffers.Builder, kind byte, header offset, body []byte) {
	b.StartObject(4)
	b.PrependInt16Slot(0, arrowVersion5, 0)
	b.PrependByteSlot(1, kind, 0)
	b.PrependUOffsetTSlot(2, header, 0)
	b.PrependInt64Slot(3, int64(len(body)), 0)
	b.Finish(b.EndObject())
	message := padded(b.FinishedBytes())
	file.Write(slices.Concat(binary.LittleEndian.AppendUint32([]byte(arrowContinuation), uint32(len(message))), message, body))
	b.Reset()
}

func buildSchema(b *flatbuffers.Builder) offset {
	var fields []offset
	for _, column := range columns {
		name := b.CreateString(column)
		b.StartObject(0)
		noOptions := b.EndObject()
		b.StartObject(4)
		b.PrependUOffsetTSlot(0, name, 0)
		b.PrependByteSlot(2, arrowString, 0)
		b.PrependUOffsetTSlot(3, noOptions, 0)
		fields = append(fields, b.EndObject())
	}
	list := b.CreateVectorOfTables(fields)
	b.StartObject(2)
	b.PrependUOffsetTSlot(1, list, 0)
	return b.EndObject()
}

func buildBatch(b *flatbuffers.Builder, pages []sample.Page, packer *zstd.Encoder) (header offset, body []byte) {
	var nodes, buffers []int
	for column := range columns {
		ends, text := make([]byte, 4), []byte{}
		for _, page := range pages {
			text = append(text, cells(page)[column]...)
			ends = binary.LittleEndian.AppendUint32(ends, uint32(len(text)))
		}
		nodes, buffers = append(nodes, len(pages), 0), append(buffers, len(body), 0) // no nulls, and no bits for them
		for _, buffer := range [][]byte{ends, text} {
			if packer != nil {
				buffer = packer.EncodeAll(buffer, binary.LittleEndian.AppendUint64(nil, uint64(len(buffer))))
			}
			buffers, body = append(buffers, len(body), len(buffer)), padded(append(body, buffer...))
		}
	}
	var compression offset
	if packer != nil {
		b.StartObject(1)
		b.PrependByteSlot(0, arrowZstd, 0)
		compression = b.EndObject()
	}
	nodeList, bufferList := buildStructs(b, nodes, 2), buildStructs(b, buffers, 2)
	b.StartObject(4)
	b.PrependInt64Slot(0, int64(len(pages)), 0)
	b.PrependUOffsetTSlot(1, nodeList, 0)
	b.PrependUOffsetTSlot(2, bufferList, 0)
	b.PrependUOffsetTSlot(3, compression, 0)
	return b.EndObject(), body
}

// buildStructs makes a list of structs that have width numbers of 64 bits each.
func buildStructs(b *flatbuffers.Builder, numbers []int, width int) offset {
	b.StartVector(8*width, len(numbers)/width, 8)
	for _, number := range slices.Backward(numbers) {
		b.PrependInt64(int64(number))
	}
	return b.EndVector(len(numbers) / width)
}

func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&7)...) }
