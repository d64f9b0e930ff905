package cluster

import "context"

// Channel is a Comm whose messages all have one tag.
type Channel struct {
	*Comm
	tag Tag
}

// Channel returns the conversation with the given tag.
func (c *Comm) Channel(tag Tag) Channel { return Channel{c, tag} }

// Send is Comm.Send.
func (c Channel) Send(ctx context.Context, to int, data []byte) error {
	return c.Comm.Send(ctx, to, c.tag, data)
}

// Receive is Comm.Receive.
func (c Channel) Receive(ctx context.Context, from int, buffer []byte) (data []byte, sender int, err error) {
	return c.Comm.Receive(ctx, from, c.tag, buffer)
}
