package bzip2

const (
	lanes      = 16
	laneSize   = largestBlock/lanes + 1
	legSpacing = 512
	mostLegs   = largestBlock/legSpacing + 1
)

// transform undoes the Burrows-Wheeler transform. That is a walk through the sorted
// rows from the text's end to its start, and each step misses the processor's cache.
// So the walk is cut into legs at every row that is a multiple of legSpacing, and
// several legs are walked at once.
type transform struct {
	size   uint32
	counts [256]uint32 // of each byte; in invert, of all smaller ones
	// rows has each row's last byte, below the number of earlier rows that end alike.
	rows   [largestBlock + 4]uint32
	legs   [mostLegs]leg
	walked [lanes * laneSize]byte // each lane fills its part from the top down
	text   [largestBlock]byte
}

// leg is text in walked, and the row at which the walk goes on.
type leg struct{ from, to, next uint32 }

// addRun puts count rows that end in a byte after the first size, and returns the new size.
func (t *transform) addRun(size uint32, last byte, count uint32) uint32 {
	row, rows := t.counts[last]<<8|uint32(last), (*[4]uint32)(t.rows[size:])
	t.counts[last] += count
	rows[0], rows[1], rows[2], rows[3] = row, row+1<<8, row+2<<8, row+3<<8
	for i := uint32(4); i < count; i++ {
		t.rows[size+i] = row + i<<8
	}
	return size + count
}

func (t *transform) invert(origin uint32) {
	var smaller uint32
	for last, count := range t.counts {
		t.counts[last], smaller = smaller, smaller+count
	}
	legCount := (t.size + legSpacing - 1) / legSpacing
	clear(t.legs[:legCount])
	if legCount >= lanes {
		t.walkLegs(legCount)
	}
	for row, left := origin, t.size; left > 0; {
		if l := &t.legs[row/legSpacing]; row%legSpacing == 0 && l.from < l.to && l.to-l.from <= left {
			left -= l.to - l.from
			copy(t.text[left:], t.walked[l.from:l.to])
			row = l.next
			continue
		}
		left--
		t.text[left], row = t.step(row)
	}
}

func (t *transform) step(row uint32) (last byte, next uint32) {
	entry := t.rows[row]
	return byte(entry), t.counts[byte(entry)] + entry>>8
}

// walkLegs stops when the legs may not last another round. Those under way then end early.
func (t *transform) walkLegs(count uint32) {
	var rows [lanes]uint32
	var legs [lanes]*leg
	for lane := range uint32(lanes) {
		rows[lane], legs[lane] = lane*legSpacing, &t.legs[lane]
		legs[lane].to = (lane + 1) * laneSize
	}
	started, at := uint32(lanes), uint32(laneSize)
	for started+lanes <= count {
		at--
		for lane := range uint32(lanes) {
			last, row := t.step(rows[lane])
			t.walked[lane*laneSize+at] = last
			if row%legSpacing == 0 {
				legs[lane].from, legs[lane].next = lane*laneSize+at, row
				row, legs[lane] = started*legSpacing, &t.legs[started]
				legs[lane].to = lane*laneSize + at
				started++
			}
			rows[lane] = row
		}
	}
	for lane, l := range legs {
		l.from, l.next = uint32(lane)*laneSize+at, rows[lane]
	}
}
