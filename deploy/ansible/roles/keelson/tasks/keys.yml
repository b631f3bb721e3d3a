# A running node picks these up by itself.
- name: Copy the node's keys
  ansible.builtin.copy:
    src: "{{ keelson_secrets }}/{{ item.from }}"
    dest: "/etc/keelson/{{ item.to }}"
    group: keelson
    mode: "0640"
  diff: false
  loop:
    - {from: ca.pem, to: ca.pem}
    - {from: "node-{{ keelson_node_id }}.pem", to: node.pem}
    - {from: admin.password, to: admin.password}
