package com.acme;

/** The job's record. Its note sets how many fit into a network buffer. */
public final class Order {
  public int customer;
  public String note = "";

  public Order() {}

  Order(int customer, String note) {
    this.customer = customer;
    this.note = note;
  }

  @Override
  public String toString() {
    return customer + "," + note;
  }
}
