/* The exit statuses that the tools share. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

enum status {
	STATUS_OK = 0,
	STATUS_GATE = 1,
	STATUS_USAGE = 2,
	STATUS_INCOMPLETE = 3,
};

#endif
