/** A real S3 server that counts requests, and delays or refuses them on demand. */
@NullMarked
package io.stallpoint.lab.s3;

import org.jspecify.annotations.NullMarked;
