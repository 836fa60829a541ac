/* SPDX-License-Identifier: MIT */
/* Answers the requests of one connection. No message is ever held whole, whatever size it claims. */
#include "peer/peer.h"
#include "wire/tbench.h"

#include <stdio.h>

struct conversation {
	const struct peer_config *config;
	struct filler *filler;
	struct link link;
	struct sending sending;
	bool greeted;
	struct error err;
};

/* Takes the same time wherever the two differ. */
static bool token_is_right(const char *wanted, const struct greeting *hello)
{
	char padded[sizeof(hello->text)] = { 0 };
	int difference = 0;

	snprintf(padded, sizeof(padded), "%s", wanted);
	for (size_t i = 0; i < sizeof(padded); i++)
		difference |= padded[i] ^ hello->text[i];
	return difference == 0;
}

static bool obey(struct conversation *c, const struct greeting *hello)
{
	struct socket_config socket = {
		.send_buffer = hello->send_buffer,
		.receive_buffer = hello->receive_buffer,
		.nagle = hello->nagle ? hello->nagle == 2 : c->config->socket.nagle,
		.congestion = hello->congestion[0] ? hello->congestion : NULL,
		.more = hello->nagle || hello->send_buffer || hello->receive_buffer ? NULL
										    : c->config->socket.more,
	};

	if (c->config->token && !token_is_right(c->config->token, hello))
		return error_set(&c->err, "the token is wrong; give both ends the same SHAREBENCH_TOKEN");
	if (hello->method > 1 + SEND_ZEROCOPY)
		return error_set(&c->err, "it does not know that way of sending; upgrade it");
	if (hello->method)
		c->sending.method = (enum send_method)(hello->method - 1);
	return socket_configure(c->link.watch.fd, &socket, &c->err) &&
	       filler_prepare(c->filler, &c->link, &c->sending, &c->err);
}

static bool welcome(struct conversation *c, const struct greeting *hello)
{
	json_t *granted = json_object();
	uint8_t message[TBENCH_HELLO_SIZE];

	c->greeted = obey(c, hello);
	socket_describe(c->link.watch.fd, granted);

	struct greeting reply = { .send_buffer = (uint32_t)json_get_count(granted, "send_buffer"),
				  .receive_buffer = (uint32_t)json_get_count(granted, "receive_buffer"),
				  .method = (uint8_t)(1 + c->sending.method),
				  .copied = c->sending.copied };

	snprintf(reply.congestion, sizeof(reply.congestion), "%s", json_get_text(granted, "congestion"));
	snprintf(reply.text, sizeof(reply.text), "%s", c->greeted ? "" : c->err.message);
	json_decref(granted);
	tbench_put_greeting(message, GREETING_WELCOME, &reply);
	link_consume(&c->link, TBENCH_HELLO_SIZE);
	return link_send(&c->link, &(struct iovec){ message, sizeof(message) }, 1, &c->err) && c->greeted;
}

static bool is_allowed(const struct conversation *c, struct exchange exchange)
{
	/* The old client asks for more than its own server takes, when a listing is long. */
	uint64_t most = c->greeted ? TBENCH_MOST : 2 * TBENCH_OLD_MOST;

	return (c->greeted || !c->config->token) &&
	       min_u64(exchange.request, exchange.reply) >= TBENCH_HEAD_SIZE &&
	       max_u64(exchange.request, exchange.reply) <= most;
}

static bool answer(struct conversation *c)
{
	const uint8_t *request = link_peek(&c->link, TBENCH_HEAD_SIZE, &c->err);
	uint8_t head[TBENCH_HEAD_SIZE];
	struct greeting hello;

	if (!request)
		return false;

	struct exchange exchange = tbench_get_head(request);

	if (exchange.request == TBENCH_HELLO_SIZE && exchange.reply == TBENCH_HELLO_SIZE) {
		if (!(request = link_peek(&c->link, TBENCH_HELLO_SIZE, &c->err)))
			return false;
		if (tbench_get_greeting(request, GREETING_HELLO, &hello))
			return welcome(c, &hello);
	}
	c->link.batches = c->sending.method == SEND_COPY;
	tbench_put_head(head, (struct exchange){ exchange.reply, exchange.reply });
	return is_allowed(c, exchange) && link_read(&c->link, NULL, exchange.request, &c->err) &&
	       filler_send(c->filler, &c->link, &c->sending, head, exchange.reply, &c->err);
}

void peer_converse(const struct peer_config *config, struct scheduler *scheduler, struct filler *filler,
		   int fd, const atomic_uint *company)
{
	struct conversation c = { .config = config,
				  .filler = filler,
				  .sending.method = (enum send_method)config->method };

	link_init(&c.link, scheduler, fd);
	if (company)
		link_block_when_sole(&c.link, company);
	if (socket_configure(fd, &config->socket, &c.err) &&
	    filler_prepare(filler, &c.link, &c.sending, &c.err))
		while (answer(&c))
			continue;
	link_close(&c.link);
}
